import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import type { Artifact } from "../calls/artifact.ts";
import { inlineArtifact, readAll } from "../calls/download.ts";
import { collect } from "../calls/pages.ts";
import { type RevisionLike, toReference } from "../calls/reference.ts";
import type { Call } from "../transports/transport.ts";

export type Selection = OutputOf<"select">;
export type Decision = OutputOf<"accept">;

export type Acceptance = Omit<InputOf<"accept">, "store" | "stream" | "roots"> & {
  readonly roots?: readonly RevisionLike[];
};

type Accepted = Extract<OutputOf<"recall">, { status: "accepted" }>;
export type Recalled =
  Exclude<OutputOf<"recall">, Accepted> | (Omit<Accepted, "artifacts"> & { artifacts: Artifact[] });

export interface StreamMethods {
  /** Records the roots together with all that they depend on. */
  select(roots: readonly RevisionLike[]): Promise<Selection>;
  readSelection(id: string): Promise<Selection>;
  /** `expected` is the id of the stream's head, or null for a new stream. */
  accept(stream: string, acceptance: Acceptance): Promise<Decision>;
  withdraw(stream: string, withdrawal: Omit<InputOf<"withdraw">, "store" | "stream">): Promise<Decision>;
  /** `eligible` is the caller's own ruling that this use is allowed. */
  recall(stream: string, use: { readonly purpose: string; readonly eligible: boolean }): Promise<Recalled>;
  /** Every decision, oldest first. */
  history(stream: string): Promise<Decision[]>;
  /** The head of each stream, by name. */
  streams(query?: { readonly prefix?: string }): AsyncIterable<Decision>;
}

export function streamMethods(call: Call, store: string): StreamMethods {
  return {
    select: async (roots) => call("select", { store, roots: roots.map((root) => toReference(root)) }),
    readSelection: (selection) => call("readSelection", { store, selection }),
    accept: async (stream, { roots, ...rest }) =>
      call("accept", { ...rest, store, stream, roots: roots?.map((root) => toReference(root)) }),
    withdraw: (stream, withdrawal) => call("withdraw", { ...withdrawal, store, stream }),
    async recall(stream, use) {
      const recalled = await call("recall", { ...use, store, stream });
      if (recalled.status !== "accepted") return recalled;
      // The payloads that fitted in the answer come first.
      const inline = recalled.artifacts.flatMap((answer) => inlineArtifact(answer) ?? []);
      const others = recalled.artifacts.slice(inline.length).map(({ reference }) => reference);
      return { ...recalled, artifacts: [...inline, ...(await readAll(call, store, others, { rebind: true }))] };
    },
    history: (stream) => collect(allPages((after?: number) => call("history", { store, stream, after }))),
    streams: (query) => allPages((after?: string) => call("listStreams", { ...query, store, after })),
  };
}
