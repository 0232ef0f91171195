import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { getOutsideCopy, recordOutsideCopy } from "../outside/copies.ts";
import { recordsPage } from "../retention/records.ts";
import type { RECORD_TYPES } from "../retention/vocabulary.ts";

export interface RecordsQuery {
  readonly type: (typeof RECORD_TYPES)[number];
  readonly after?: string | undefined;
  /** The `copy` of an earlier page of the same file. */
  readonly copy?: string | undefined;
}

async function coversRecords(ctx: Context, store: string, copy: string, by: string): Promise<boolean> {
  const recorded = await getOutsideCopy(ctx, store, copy);
  return recorded.kind === "document" && !recorded.document && recorded.by === by && !recorded.destroyed;
}

/** A page of the records download. The first page that holds anything records the whole file as one outside copy. */
export async function downloadRecordsPage(
  ctx: Context,
  store: string,
  { type, after, copy }: RecordsQuery,
  by: string,
): Promise<Awaited<ReturnType<typeof recordsPage>> & Pick<RecordsQuery, "copy">> {
  const { generation } = await enter(ctx, store);
  const page = await recordsPage(ctx, store, type, after);
  const isRecorded = copy === undefined ? after !== undefined : await coversRecords(ctx, store, copy, by);
  if (isRecorded || page.items.length === 0) return { ...page, copy };
  const { id } = await recordOutsideCopy(ctx, store, { kind: "document", generation, by });
  // The receipt of a Forget that came between the reading and the record would lack this copy.
  const isCurrent = (await enter(ctx, store)).generation === generation;
  return { ...(isCurrent ? page : await recordsPage(ctx, store, type, after)), copy: id };
}
