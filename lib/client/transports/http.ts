import type { Bytes } from "../../app/api/definition/operation.ts";
import { failed, hasCode, invalid } from "../../kernel/errors/errors.ts";
import { passing, type Setback } from "./retrying.ts";
import type { WaitLimits } from "./transport.ts";
import { PIECE_BYTES, Watchdog } from "./watchdog.ts";

export interface HttpRequest {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array | Bytes;
}

/** A response whose body is read under the same limits as its head. Use one of its three methods, once. */
export interface Answer extends Pick<Response, "ok" | "status" | "headers"> {
  readonly origin: string;
  bytes(): Bytes;
  json(): Promise<unknown>;
  discard(): Promise<void>;
}

/** A little more than API Gateway's 30 seconds, so that its own answer comes first. */
export const DEFAULT_TIMEOUT = 35_000;

/** These arise before a byte of the request is sent. */
const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
/** A browser streams an upload only over HTTP/2. */
const CAN_STREAM = typeof process === "object" && process.versions?.node !== undefined;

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

/** Retry-After holds seconds or a date. */
export function retryAfterOf({ headers }: Answer): number | undefined {
  const text = headers.get("retry-after") ?? "";
  const milliseconds = /^\d+$/.test(text) ? 1000 * Number(text) : Date.parse(text) - Date.now();
  return milliseconds >= 0 ? milliseconds : undefined;
}

/** Marks the error for an answer from a gateway, a proxy or S3 as passing, if the status says so. */
export function byStatus<Fault extends Error>(answer: Answer, error: Fault): Fault {
  const { status } = answer;
  const retryAfter = retryAfterOf(answer);
  if (status === 429) return passing(error, { outcome: "not-run", retryAfter });
  const mayPass = status === 408 || (status >= 500 && status !== 501 && status !== 505);
  return mayPass ? passing(error, { outcome: "unanswered", retryAfter }) : error;
}

function brokenOff(origin: string, cause: unknown, { signal }: Watchdog): unknown {
  if (signal.aborted) {
    return hasCode(signal.reason, "timed_out") ? passing(signal.reason, { outcome: "unanswered" }) : signal.reason;
  }
  const code = (cause as { cause?: { code?: string } }).cause?.code ?? "";
  const outcome: Setback["outcome"] = NEVER_CONNECTED.includes(code) ? "not-run" : "unanswered";
  return passing(failed("unreachable", `Could not reach ${origin}.`, { cause }), { outcome });
}

async function* chunksOf(response: Response): Bytes {
  const reader = response.body?.getReader();
  if (!reader) return;
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    // Cancelling a stream that has failed only repeats its error.
    await reader.cancel().catch(() => {});
  }
}

function answerOf(origin: string, response: Response, watchdog: Watchdog, signal: AbortSignal | undefined): Answer {
  const { ok, status, headers } = response;
  const answer: Answer = {
    origin,
    ok,
    status,
    headers,
    /** A server that finds damage in the middle of a download can only break the connection. */
    async *bytes() {
      try {
        yield* watchdog.receiving(chunksOf(response));
      } catch (cause) {
        signal?.throwIfAborted();
        const how = hasCode(cause, "timed_out") ? "went silent" : "broke off";
        throw failed("download_interrupted", `The download ${how}, so discard what arrived.`, { cause });
      }
    },
    async json() {
      const decoder = new TextDecoder();
      let text = "";
      try {
        for await (const chunk of watchdog.receiving(chunksOf(response)))
          text += decoder.decode(chunk, { stream: true });
      } catch (cause) {
        throw brokenOff(origin, cause, watchdog);
      }
      try {
        return JSON.parse(text + decoder.decode());
      } catch {
        // The parser's message would quote the answer.
        throw byStatus(answer, failed("bad_response", `${origin} answered ${status}, but not with JSON.`));
      }
    },
    async discard() {
      watchdog.end();
      await response.body?.cancel().catch(() => {});
    },
  };
  return answer;
}

/** Makes one try. */
export async function send(url: URL | string, request: HttpRequest, limits: WaitLimits): Promise<Answer> {
  const { origin } = new URL(url);
  const watchdog = new Watchdog(origin, { ...limits, timeout: limits.timeout ?? DEFAULT_TIMEOUT });
  let { body, headers } = request;
  let bodyFault: unknown;
  async function* watched(source: Bytes): Bytes {
    try {
      yield* source;
    } catch (error) {
      bodyFault = error;
      throw error;
    }
  }
  if (isStream(body)) {
    body = watchdog.sending(watched(body));
  } else if (CAN_STREAM && body !== undefined && body.length > 4 * PIECE_BYTES) {
    // fetch tells nothing of a whole body's progress.
    const bytes = typeof body === "string" ? new TextEncoder().encode(body) : body;
    headers = { ...headers, "content-length": String(bytes.length) };
    body = watchdog.sending([bytes]);
  }
  // Unless redirects are ruled out and there is no window, fetch keeps a copy of a streamed body in memory.
  const settings = { duplex: "half", redirect: "error", window: null, signal: watchdog.signal };
  try {
    const response = await watchdog.waitFor(() =>
      fetch(url, { ...request, headers, body, ...settings } as RequestInit),
    );
    return answerOf(origin, response, watchdog, limits.signal);
  } catch (cause) {
    watchdog.end();
    throw bodyFault ?? brokenOff(origin, cause, watchdog);
  }
}
