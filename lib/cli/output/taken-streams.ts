import type { Review } from "../../client/calls/follow.ts";
import { count } from "./format.ts";
import type { Terminal } from "./terminal.ts";

/** Names the streams of an effect, of which `total` exist. */
export function streamLines(subject: string, names: readonly string[], total: number, held = 0): string[] {
  if (total === 0) return [];
  const later = held > 0 ? `, ${held.toLocaleString("en")} of them when a hold is released` : "";
  return [
    `${subject} takes ${count(total, "stream")} with every decision${later}:`,
    ...names.map((name) => `  stream ${name}`),
    ...(total > names.length ? [`  and ${(total - names.length).toLocaleString("en")} more`] : []),
  ];
}

export function reviewLines({ request, streams }: Review): string[] {
  const held = streams.count - (request.preview?.counts.streams ?? 0);
  return streamLines(`Request ${request.id}`, streams.names, streams.count, held);
}

/** Names the streams that a command approves unasked. It prints them at once, since a later step may fail. */
export class TakenStreams {
  readonly #terminal: Terminal;
  readonly #names = new Map<string, readonly string[]>();

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  readonly add = (review: Review): void => {
    const { request, streams } = review;
    if (streams.count === 0) return;
    this.#names.set(request.id, [...new Set([...this.of(request.id), ...streams.names])]);
    if (this.#terminal.json) this.#terminal.note(...reviewLines(review));
    else this.#terminal.result(undefined, () => reviewLines(review));
  };

  /** For the command's JSON result. */
  of(request: string): readonly string[] {
    return this.#names.get(request) ?? [];
  }
}
