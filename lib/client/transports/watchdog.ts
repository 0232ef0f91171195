import type { Bytes } from "../../app/api/definition/operation.ts";
import { failed } from "../../kernel/errors/errors.ts";
import { onAbort, unlessAborted } from "./abort.ts";
import type { WaitLimits } from "./transport.ts";

/** `setTimeout` fires at once for anything longer. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** A body is handed over in pieces of this size, each of which counts as progress. */
export const PIECE_BYTES: number = 64 * 1024;

/** `getRequest` asks the server to keep silent for `wait` seconds, and that is not held against it. */
export function timeoutFor(name: string, input: { readonly wait?: unknown }, timeout: number): number {
  return timeout + (name === "getRequest" ? 1000 * (Number(input.wait) || 0) : 0);
}

/**
 * Ends one try when the caller aborts, or when the other side is silent for too long. Only time spent waiting for the
 * other side counts: neither a slow source nor a slow reader is silence.
 */
export class Watchdog {
  readonly #controller = new AbortController();
  readonly #timeout: number;
  readonly #peer: string;
  readonly #stopListening: (() => void) | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isWaiting = false;

  constructor(peer: string, { signal, timeout = Infinity }: WaitLimits) {
    signal?.throwIfAborted();
    this.#peer = peer;
    this.#timeout = timeout;
    this.#stopListening = signal && onAbort(signal, () => this.#controller.abort(signal.reason));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  async waitFor<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#isWaiting = true;
    this.#restart();
    try {
      return await unlessAborted(this.signal, work);
    } finally {
      this.#isWaiting = false;
      clearTimeout(this.#timer);
    }
  }

  async *sending(body: Bytes | Iterable<Uint8Array>): Bytes {
    clearTimeout(this.#timer);
    for await (const chunk of body) {
      for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
        this.signal.throwIfAborted();
        this.#restart();
        yield chunk.subarray(start, start + PIECE_BYTES);
      }
      clearTimeout(this.#timer);
    }
    this.#restart();
  }

  async *receiving(body: Bytes): Bytes {
    const chunks = body[Symbol.asyncIterator]();
    const read = (): Promise<IteratorResult<Uint8Array>> => this.waitFor(() => chunks.next());
    try {
      for (let next = await read(); !next.done; next = await read()) yield next.value;
    } finally {
      this.end();
      // After an abort a read may be pending, which this would wait for.
      const closing = chunks.return?.().catch(() => {});
      if (!this.signal.aborted) await closing;
    }
  }

  end(): void {
    this.#stopListening?.();
  }

  #restart(): void {
    clearTimeout(this.#timer);
    if (!this.#isWaiting || this.#timeout > LONGEST_TIMER) return;
    const giveUp = (): void =>
      this.#controller.abort(failed("timed_out", `${this.#peer} was silent for ${this.#timeout / 1000} seconds.`));
    this.#timer = setTimeout(giveUp, this.#timeout);
  }
}
