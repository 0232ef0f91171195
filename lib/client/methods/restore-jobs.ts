import pMap from "p-map";
import { MAX_BODY_BYTES } from "../../app/api/definition/limits.ts";
import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import type { Purge } from "../../features/outside/purge-event.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import { at, runsOf } from "../../kernel/common/collections.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { type GivenIdentifier, MAX_IDENTIFIERS } from "../../store/identifiers/given.ts";
import { follow, type Request, unlessStopped, type WaitOptions } from "../calls/follow.ts";
import type { Call } from "../transports/transport.ts";

export type SignedRestore = OutputOf<"recordRestore">;

export interface RestoreJobMethods {
  /** The handle of each identifier, in order. Purge calls name people by these, so keep one beside each person. */
  handleOf(identifiers: readonly GivenIdentifier[]): Promise<string[]>;
  handleOf(identifier: GivenIdentifier): Promise<string>;
  /** Those who have been erased since the mark, as they were given and in order, even if they have been readmitted. */
  erasedAmong<Given extends GivenIdentifier>(
    identifiers: readonly Given[],
    options: { readonly since: string },
  ): Promise<Given[]>;
  /** The keys and people that have been removed since the mark, as pages of purge calls, oldest first. */
  purgesSince(mark: string): AsyncIterable<Purge>;
  /** Sends a destination its calls again, from the mark on. It returns when they are acknowledged, or are awaited. */
  replayPurges(destination: string, options: { readonly since: string } & WaitOptions): Promise<Request>;
  /** Records that the removals between two marks have been applied to a restored copy, and gives a signed statement. */
  recordRestore(applied: Omit<InputOf<"recordRestore">, "store">): Promise<SignedRestore>;
  /** Oldest first. */
  restores(): AsyncIterable<SignedRestore>;
}

/** JSON can take six bytes for a character, and Lambda's event takes more than the body. */
const MOST_CHARACTERS = MAX_BODY_BYTES / 8;

/** So that a server has the next batch when it ends one. On AWS each further function would read the erasures anew. */
const CALLS_AT_ONCE = 2;

function batchesOf<Given extends GivenIdentifier>(identifiers: readonly Given[]): Given[][] {
  return runsOf(identifiers, MOST_CHARACTERS, (each) =>
    Math.max(String(each).length, MOST_CHARACTERS / MAX_IDENTIFIERS + 1),
  );
}

export function restoreJobMethods(call: Call, store: string): RestoreJobMethods {
  async function handleOf(given: GivenIdentifier | readonly GivenIdentifier[]): Promise<string | string[]> {
    const handles: string[][] = [];
    for (const identifiers of batchesOf(typeof given === "object" ? given : [given])) {
      handles.push((await call("handleOf", { store, identifiers })).handles);
    }
    return typeof given === "object" ? handles.flat() : at(handles.flat(), 0);
  }

  return {
    handleOf: handleOf as RestoreJobMethods["handleOf"],
    async erasedAmong(given, { since }) {
      // A text would be taken letter by letter, and the answer would be "nobody".
      if (!Array.isArray(given)) throw invalid("invalid_input", "erasedAmong takes an array of identifiers.");
      const ask = async (identifiers: (typeof given)[number][]): Promise<typeof identifiers> =>
        (await call("erasedAmong", { store, since, identifiers })).erased.map((place) => at(identifiers, place));
      // An empty list is sent too, so that a wrong mark is never taken for "nobody".
      const [first = [], ...rest] = batchesOf(given);
      // The first call reads the erasures, which calls beside it would do again.
      return [await ask(first), ...(await pMap(rest, ask, { concurrency: CALLS_AT_ONCE }))].flat();
    },
    purgesSince: (since) => allPages((after?: string) => call("purgesSince", { store, since, after })),
    async replayPurges(destination, { since, ...options }) {
      const { id } = await call("replayPurges", { store, destination, since });
      return unlessStopped(await follow(call, store, id, options));
    },
    recordRestore: (applied) => call("recordRestore", { ...applied, store }),
    restores: () => allPages((after?: string) => call("listRestores", { store, after })),
  };
}
