import pMap from "p-map";
import { signJws } from "../../kernel/access/sign-jws.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { sortableTime } from "../../kernel/common/time.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { readMark } from "../outside/marks.ts";
import { Records } from "../outside/records.ts";
import { isBefore } from "../outside/removals.ts";
import { markOf } from "../receipts/issue.ts";
import { enterSince } from "./admit.ts";
import type * as schemas from "./schemas.ts";
import { type RestoreStatement, STATEMENT_FORMAT, STATEMENT_TYPE } from "./statement.ts";

export type SignedRestore = Inferred<typeof schemas.signedRestore>;

const PAGE_STATEMENTS = 200;

const restoresOf = (ctx: Context, store: string): Records<SignedRestore> => new Records(ctx, store, "restores");

/** Signs, and keeps in the witness, a job's word that it has applied the removals between two marks. */
export async function recordRestore(
  ctx: Context,
  { store, since, through, removed }: Inferred<typeof schemas.finishedRestore>,
  by: string,
): Promise<SignedRestore> {
  const { head, handles, position } = await enterSince(ctx, store, since);
  const reached = readMark(handles, head, through);
  if (isBefore(reached, position)) throw invalid("invalid_mark", "The mark `through` is older than the mark `since`.");
  const at = ctx.clock.now();
  const id = `${sortableTime(at)}${ctx.random(6).toString("hex")}`;
  const isCurrent = !isBefore(reached, head);
  const applied = { since, through, generation: reached.generation, isCurrent, removed };
  const journal = await markOf(ctx, store, head.seq);
  const statement: RestoreStatement = { format: STATEMENT_FORMAT, store, id, by, at, ...applied, journal };
  const jws = await signJws(ctx.keys, STATEMENT_TYPE, statement);
  ctx.log("restore_recorded", { store, by });
  return restoresOf(ctx, store).add(id, { id, jws, isCurrent });
}

export const recordedRestore = (ctx: Context, store: string, id: string): Promise<SignedRestore> =>
  restoresOf(ctx, store).get(id);

/** Oldest first. */
export async function listRestores(
  ctx: Context,
  store: string,
  after = "",
): Promise<{ items: SignedRestore[]; next?: string | undefined }> {
  await enter(ctx, store);
  const ids = (await restoresOf(ctx, store).ids()).filter((id) => id > after);
  const page = ids.slice(0, PAGE_STATEMENTS);
  const items = await pMap(page, (id) => recordedRestore(ctx, store, id), { concurrency: 16 });
  return { items, next: ids.length > page.length ? page.at(-1) : undefined };
}
