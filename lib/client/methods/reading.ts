import { Readable } from "node:stream";
import type { OutputOf } from "../../app/api/registry.ts";
import { at } from "../../kernel/common/collections.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Artifact, OpenArtifact } from "../calls/artifact.ts";
import { addUpCounts, type RevisionTotal } from "../calls/count.ts";
import { inlineArtifact, openLarge, type ReadOptions, readAll } from "../calls/download.ts";
import { getAll } from "../calls/get.ts";
import { type ReferenceLike, toReference } from "../calls/reference.ts";
import type { Call } from "../transports/transport.ts";

export type ListedRevision = OutputOf<"listRevisions">["items"][number];

export interface CountOptions {
  readonly prefix?: string | undefined;
  /** Only ids that hold this text, in any case. The server looks at every id under `prefix`. */
  readonly contains?: string | undefined;
  /** With `false`, leaves out Forgetgate's own ids, under `forgetgate/`. */
  readonly internal?: boolean | undefined;
}

export interface ListOptions extends CountOptions {
  /** One id, or else every id that starts with `prefix`. */
  readonly id?: string | undefined;
  /** Marks each id's latest revision as `current`. */
  readonly markCurrent?: boolean | undefined;
  /** Only each id's current revision, if it has one. A store that does not exist yet then lists nothing. */
  readonly latest?: boolean | undefined;
  /** By descending id, and newest first within an id. */
  readonly reverse?: boolean | undefined;
  /** The most revisions to give in all. */
  readonly limit?: number | undefined;
}

/** What the server puts in a page unless it is asked for less. */
const PAGE = 1000;

async function* listAll(
  call: Call,
  store: string,
  { limit = Infinity, ...query }: ListOptions = {},
): AsyncGenerator<ListedRevision> {
  if (!(Number.isInteger(limit) || limit === Infinity) || limit < 0) {
    throw invalid("invalid_input", `The limit must be a whole number from 0 up, and not ${limit}.`);
  }
  let after: OutputOf<"listRevisions">["next"];
  for (let left = limit; left > 0; ) {
    const { items, next } = await call("listRevisions", { ...query, store, after, limit: Math.min(left, PAGE) });
    yield* items;
    left = next ? left - items.length : 0;
    after = next;
  }
}

export interface ReadingMethods {
  /** The current artifact of an id, or `undefined` if it has none. A store that does not exist yet has none. */
  get(id: string): Promise<Artifact | undefined>;
  getMany(ids: readonly string[]): Promise<(Artifact | undefined)[]>;
  read(reference: ReferenceLike, options?: Pick<ReadOptions, "rebind">): Promise<Artifact>;
  readMany(references: readonly ReferenceLike[], options?: ReadOptions): Promise<Artifact[]>;
  /** Streams a payload of any size. Read the body to its end, or break out of the loop. */
  open(reference: ReferenceLike, options?: Pick<ReadOptions, "rebind">): Promise<OpenArtifact>;
  /** The revisions of one id, or of every id with a prefix: by id, and oldest first within an id. */
  list(options?: ListOptions): AsyncIterable<ListedRevision>;
  /** How many ids and revisions `list` would give, and how many deleted revisions are still stored. */
  count(options?: CountOptions): Promise<RevisionTotal>;
  /** The revision that was saved last, or `undefined` if there is none or it was forgotten: no older one steps in. */
  latest(id: string): Promise<ListedRevision | undefined>;
}

export function readingMethods(call: Call, store: string): ReadingMethods {
  const readMany: ReadingMethods["readMany"] = async (given, options) => {
    const references = given.map((each) => toReference(each));
    return readAll(call, store, references, options);
  };
  return {
    get: async (id) => (await getAll(call, store, [id]))[0],
    getMany: (ids) => getAll(call, store, ids),
    readMany,
    read: async (reference, options) => at(await readMany([reference], { rebind: options?.rebind }), 0),
    async open(reference, options) {
      const { artifacts } = await call("read", {
        store,
        references: [toReference(reference)],
        rebind: options?.rebind,
      });
      const answer = at(artifacts, 0);
      const small = inlineArtifact(answer);
      if (!small) return openLarge(call, store, answer.reference);
      const { bytes, text: _text, json: _json, ...info } = small;
      return { ...info, body: Readable.from([bytes]) };
    },
    list: (options) => listAll(call, store, options),
    count: (options) => addUpCounts((after) => call("countRevisions", { ...options, store, after })),
    latest: async (id) => (await call("latest", { store, id })).latest ?? undefined,
  };
}
