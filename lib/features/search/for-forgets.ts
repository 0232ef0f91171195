import type { Request, Search } from "../../forget/requests/request.ts";
import { getRequest } from "../../forget/requests/request-table.ts";
import type { StoredRoots } from "../../forget/requests/roots.ts";
import { sum } from "../../kernel/common/collections.ts";
import { conflict } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { parseEntry } from "../../storage/journal/entry.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { witnessedEntry } from "../../storage/journal/witness.ts";
import { allHits, findingsOf, searchOf } from "./findings.ts";

/** What a receipt says of the search with which its Forget was filed. */
export interface SearchStatement extends Omit<Search, "findings"> {
  /** The hits that are still stored, those in deleted items included. */
  readonly left: number;
}

/** The search to file a Forget with. Its receipt will cite it, so it must be over, and cover everyone whom the roots name. */
export async function searchToCite(ctx: Context, id: string, { subjects = [] }: StoredRoots): Promise<Search> {
  const request = await getRequest(ctx, id);
  if (request.kind !== "search") throw conflict("wrong_kind", `Request ${id} is a ${request.kind}, and no search.`);
  if (request.status !== "complete") throw conflict("wrong_status", `Search ${id} is ${request.status}.`);
  const search = searchOf(request);
  const covered = new Set((await findingsOf(ctx, request.store, search)).subjects);
  if (!subjects.every((subject) => covered.has(subject))) {
    throw conflict("search_mismatch", `Search ${id} did not look for everyone whom this Forget names.`);
  }
  return search;
}

/** All that the journal had removed by the entry `disposedThrough` is gone, and only that counts as gone. */
export async function searchStatement(
  ctx: Context,
  { store, search, results }: Request,
  disposedThrough: number,
): Promise<SearchStatement | undefined> {
  if (!search) return undefined;
  const isGone = await tombstonesOf(ctx, parseEntry(await witnessedEntry(ctx, store, disposedThrough)));
  // An orphan leaves no tombstone.
  const droppedOrphans = results.some(({ counts }) => counts.orphans);
  let left = 0;
  for await (const page of allHits(ctx, store, search))
    left += sum(page, ({ key, isOrphan }) => Number(isOrphan ? !droppedOrphans : !isGone(key)));
  const { findings: _findings, ...summary } = search;
  return { ...summary, left };
}
