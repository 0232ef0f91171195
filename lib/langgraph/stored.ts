import { type Artifact, ForgetgateError, hasCode, type ListedRevision, type StoreClient } from "../client-entry.ts";

/** Of the records that the saver and the store write. */
export const FORMAT = 1;

export function checkFormat<Stored extends { readonly format: unknown }>(record: Stored): Stored {
  if (record.format === FORMAT) return record;
  throw new ForgetgateError(
    "failed",
    "unknown_format",
    `LangGraph record format ${record.format} needs a newer Forgetgate.`,
  );
}

/** A store is created by its first save, and has nothing until then. */
export async function* listed(
  store: StoreClient,
  query: Parameters<StoreClient["list"]>[0],
): AsyncGenerator<ListedRevision> {
  try {
    yield* store.list(query);
  } catch (error) {
    if (!hasCode(error, "unknown_store")) throw error;
  }
}

/** Those that are still there. A Forget of someone else, which retires every reference, must not fail a run. */
export function readSurvivors(store: StoreClient, revisions: readonly ListedRevision[]): Promise<Artifact[]> {
  return store.readMany(revisions, { rebind: true, forgotten: "skip" });
}

export async function* inRuns<Item>(items: AsyncIterable<Item>, size: number): AsyncGenerator<Item[]> {
  let run: Item[] = [];
  for await (const item of items) {
    run.push(item);
    if (run.length < size) continue;
    yield run;
    run = [];
  }
  if (run.length > 0) yield run;
}
