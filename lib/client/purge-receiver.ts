import type { IncomingMessage, ServerResponse } from "node:http";
import { WebhookVerificationError } from "standardwebhooks";
import { isPurgeEvent, type Purge, SIGNED_HEADERS } from "../features/outside/purge-event.ts";
import { gather } from "../kernel/common/gather.ts";
import { webhookWith } from "./purge-secret.ts";

/** Several times a full page. A body is read before its signature can be checked, so a stranger's must be bounded. */
const MAX_BODY_BYTES = 1024 * 1024;

export interface PurgeReceiverOptions {
  /** From `addDestination`. */
  readonly secret: string;
  /**
   * Drops the keys and erases the people, for good. Its return acknowledges the call, unless the destination is deferred,
   * and an error has it sent again. If it returns `{ count }`, the receipt shows that.
   */
  readonly onPurge: (purge: Purge) => unknown;
  /** Default: `console.error`. */
  readonly onError?: (error: unknown) => void;
}

export interface PurgeReceiver {
  /** For servers that use the Fetch API. */
  readonly fetch: (request: Request) => Promise<Response>;
  /** For `node:http` and Express. It reads the raw body, so mount it before any body parser. */
  readonly listener: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
}

type RequestBody = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

interface Answer {
  readonly status: number;
  readonly json?: string;
}

const headersOf = ({ json }: Answer): Record<string, string> => (json ? { "content-type": "application/json" } : {});

/** Answers purge calls. It acts only on one that is signed with the secret and dated within five minutes. */
export function purgeReceiver({ secret, onPurge, onError = console.error }: PurgeReceiverOptions): PurgeReceiver {
  const webhook = webhookWith(secret);

  async function answer(
    method: string | undefined,
    header: (name: string) => unknown,
    body: RequestBody,
  ): Promise<Answer> {
    if (method !== "POST") return { status: 405 };
    try {
      const bytes = await gather(body, MAX_BODY_BYTES);
      if (!bytes) return { status: 413 };
      const headers = Object.fromEntries(SIGNED_HEADERS.map((name) => [name, String(header(name) ?? "")]));
      const event = webhook.verify(bytes, headers);
      if (!isPurgeEvent(event)) return { status: 400 };
      const { count } = Object(await onPurge(event.data));
      return typeof count === "number" ? { status: 200, json: JSON.stringify({ count }) } : { status: 204 };
    } catch (error) {
      if (error instanceof WebhookVerificationError) return { status: 401 };
      onError(error);
      return { status: 500 };
    }
  }

  return {
    async fetch({ method, headers, body }) {
      const given = await answer(method, (name) => headers.get(name), body ?? []);
      return new Response(given.json, { status: given.status, headers: headersOf(given) });
    },
    async listener(request, response) {
      const body = request.iterator({ destroyOnReturn: false });
      const given = await answer(request.method, (name) => request.headers[name], body);
      response
        .writeHead(given.status, { ...headersOf(given), ...(!request.complete && { connection: "close" }) })
        .end(given.json);
    },
  };
}
