import type { Bytes } from "../../app/api/definition/operation.ts";
import { failed, invalid } from "../../kernel/errors/errors.ts";

export interface HttpRequest {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array | Bytes;
}

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

/** Tokens and personal data leave this machine only under TLS. */
export function parseBaseUrl(text: string): URL {
  if (!URL.canParse(text)) throw invalid("invalid_url", `${text} is not a URL.`);
  const url = new URL(text);
  if (url.protocol === "https:" || (url.protocol === "http:" && LOOPBACK.test(url.hostname))) return url;
  throw invalid("insecure_url", `${url.protocol}//${url.host} is neither https nor on this machine.`);
}

export function isStream(body: HttpRequest["body"]): body is Bytes {
  return typeof body === "object" && !(body instanceof Uint8Array);
}

export async function send(url: URL | string, request: HttpRequest): Promise<Response> {
  let bodyFault: unknown;
  async function* watched(body: Bytes): Bytes {
    try {
      yield* body;
    } catch (error) {
      bodyFault = error;
      throw error;
    }
  }
  const body = isStream(request.body) ? watched(request.body) : request.body;
  try {
    // Unless redirects are ruled out and there is no window, fetch keeps a copy of a streamed body in memory.
    return await fetch(url, { ...request, body, duplex: "half", redirect: "error", window: null } as RequestInit);
  } catch (cause) {
    throw bodyFault ?? failed("unreachable", `Could not reach ${new URL(url).origin}.`, { cause });
  }
}

/** A server that finds damage in the middle of a download can only break the connection. */
export async function* bytesOf(response: Response): Bytes {
  const reader = response.body?.getReader();
  if (!reader) return;
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } catch (cause) {
    throw failed("download_interrupted", "The download broke off, so discard what arrived.", { cause });
  } finally {
    // Cancelling a stream that has failed only repeats its error.
    await reader.cancel().catch(() => {});
  }
}
