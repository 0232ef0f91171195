import pMap from "p-map";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { sortableTime } from "../../kernel/common/time.ts";
import { notFound } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { mayHaveTasks } from "./destinations.ts";
import { Records } from "./records.ts";
import type * as schemas from "./schemas.ts";

const COPY_ID = /^[0-9a-z][0-9a-z-]{0,99}$/;

/** Ends the id of every task, so that tasks can be found without reading each copy. */
export const TASK_SUFFIX = "-task";

/** "manual" is what one Forget left to be erased by hand, and "destination" one that is no longer told of Forgets. */
export const COPY_KINDS = [
  "export",
  "bundle",
  "subject-export",
  "document",
  "archive",
  "manual",
  "destination",
] as const;

export type CopyInput = Omit<OutsideCopy, "id" | "at" | "destroyed">;

/** Someone's statement that a copy is gone. Forgetgate cannot check it. */
type Destruction = NonNullable<OutsideCopy["destroyed"]>;

/** Data that has left Forgetgate's reach. The record is in the witness for good, so it holds no free text. */
export interface OutsideCopy extends Inferred<typeof schemas.outsideCopy> {
  /** Of a task: with `generation`, the position before its removal. */
  readonly lastPurge?: number | undefined;
}

const copiesOf = (ctx: Context, store: string): Records<OutsideCopy> => new Records(ctx, store, "copies");
const destructionsOf = (ctx: Context, store: string): Records<Destruction> => new Records(ctx, store, "destroyed");

// An id includes the generation, so that a preview or a receipt can count copies without reading each.
const newId = (ctx: Context, generation: number): string =>
  `${sortableTime(ctx.clock.now())}${ctx.random(6).toString("hex")}-g${generation}`;

/** The generation in a copy's id. `undefined` if the copy was recorded under an id that its caller chose. */
export function generationIn(id: string): number | undefined {
  const [, generation] = /^[0-9a-z]+-g(\d+)$/.exec(id) ?? [];
  return generation === undefined ? undefined : Number(generation);
}

/** Call it before the bytes leave, so that no receipt can miss them. A repeat under one `id` changes nothing. */
export function recordOutsideCopy(
  ctx: Context,
  store: string,
  copy: CopyInput,
  id: string = newId(ctx, copy.generation),
): Promise<OutsideCopy> {
  return copiesOf(ctx, store).add(id, { id, ...copy, at: ctx.clock.now() });
}

async function idsOf(ctx: Context, store: string): Promise<{ all: string[]; destroyed: Set<string> }> {
  const [all, gone] = await Promise.all([copiesOf(ctx, store).ids(), destructionsOf(ctx, store).ids()]);
  return { all, destroyed: new Set(gone) };
}

export interface CopyQuery {
  /** Leave out those that are marked destroyed. */
  readonly outstanding?: boolean | undefined;
  /** Only the tasks to erase by hand, or only the rest. */
  readonly only?: "tasks" | "copies" | undefined;
  readonly after?: string | undefined;
  readonly limit?: number | undefined;
}

export async function outstandingIds(ctx: Context, store: string): Promise<string[]> {
  const { all, destroyed } = await idsOf(ctx, store);
  return all.filter((id) => !destroyed.has(id));
}

export function readCopies(ctx: Context, store: string, ids: readonly string[]): Promise<OutsideCopy[]> {
  const copies = copiesOf(ctx, store);
  return pMap(ids, (id) => copies.get(id), { concurrency: 16 });
}

/** The generations in which any copy was taken, oldest first. */
export async function generationsCopied(ctx: Context, store: string): Promise<number[]> {
  const generations = (await copiesOf(ctx, store).ids()).flatMap((id) => generationIn(id) ?? []);
  return [...new Set(generations)].sort((a, b) => a - b);
}

/** Oldest first, destroyed or not. */
export async function copiesTakenIn(ctx: Context, store: string, generation: number): Promise<OutsideCopy[]> {
  const ids = (await copiesOf(ctx, store).ids()).filter((id) => generationIn(id) === generation);
  return readCopies(ctx, store, ids);
}

/** In the order of their ids. `next` is the `after` of the following page. */
export async function listOutsideCopies(
  ctx: Context,
  store: string,
  { outstanding = false, only, after = "", limit = Infinity }: CopyQuery = {},
): Promise<{ items: OutsideCopy[]; next?: string | undefined }> {
  if (only === "tasks" && !(await mayHaveTasks(ctx, store))) return { items: [] };
  const copies = copiesOf(ctx, store);
  const destructions = destructionsOf(ctx, store);
  const { all, destroyed } = await idsOf(ctx, store);
  const isWanted = (id: string): boolean => only === undefined || id.endsWith(TASK_SUFFIX) === (only === "tasks");
  const ids = all.filter((id) => id > after && isWanted(id) && !(outstanding && destroyed.has(id)));
  const page = ids.slice(0, limit);
  const load = async (id: string): Promise<OutsideCopy> =>
    destroyed.has(id) ? { ...(await copies.get(id)), destroyed: await destructions.get(id) } : copies.get(id);
  return { items: await pMap(page, load, { concurrency: 16 }), next: ids.length > limit ? page.at(-1) : undefined };
}

export async function getOutsideCopy(ctx: Context, store: string, id: string): Promise<OutsideCopy> {
  const copy = COPY_ID.test(id) ? await copiesOf(ctx, store).find(id) : undefined;
  if (!copy) throw notFound("unknown_copy", `Store ${store} has no outside copy ${id}.`);
  return { ...copy, destroyed: await destructionsOf(ctx, store).find(id) };
}

/** Records someone's statement that a copy is destroyed. A second statement changes nothing. */
export async function markDestroyed(ctx: Context, store: string, id: string, by: string): Promise<OutsideCopy> {
  const copy = await getOutsideCopy(ctx, store, id);
  return { ...copy, destroyed: await destructionsOf(ctx, store).add(id, { by, at: ctx.clock.now() }) };
}
