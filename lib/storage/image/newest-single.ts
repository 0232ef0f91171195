import pMap from "p-map";
import { groupBy, runsOf } from "../../kernel/common/collections.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import type { NewestSaves } from "../catalog/save-order.ts";
import type { Handle } from "../journal/handles.ts";
import type { TailPlace } from "./known-tail.ts";
import { readTailObject, revisionsRoot, TAIL_CONCURRENCY } from "./tail.ts";

/** For more ids than this, one listing of all single saves replaces a listing for each. */
export const FEW_IDS = 16;
const SAVES_PER_MARK = 12;
const MARKED_DIGITS = 16;

/** The names of each id's single saves in the tail: a revision's handle, and `.TIME` after it for a repeat. */
async function listSingles(image: TailPlace, ids: ReadonlySet<string>): Promise<[string, Handle, string[]][]> {
  const { site, handles } = image;
  const roots = ids.size > FEW_IDS ? [undefined] : [...ids].map((id) => handles("id", id));
  const listed = (await Promise.all(roots.map((id) => site.objects.list(revisionsRoot(site, id))))).flat();
  if (listed.length === 0) return [];
  const paths = listed.map(({ key }) => key.slice(revisionsRoot(site).length).split("/"));
  const byId = groupBy(paths, ([id]) => id);
  return [...ids].flatMap((id) => {
    const handle = handles("id", id);
    const names = byId.get(handle)?.map(([, name = ""]) => name);
    return names ? [[id, handle, names]] : [];
  });
}

/**
 * The latest time among an id's single saves. A repeated save has its time in its key, but a first save must be read.
 * After reading a dozen, this adds to `marks` the key of an empty object, which lists those saves and their latest time. Later
 * savers then need not read them again.
 */
async function newestOf(image: TailPlace, id: Handle, names: readonly string[], marks: string[]): Promise<number> {
  const { ctx, handles, site } = image;
  const marksRoot = `${site.prefix}times/${id}/`;
  let newest = -Infinity;
  const note = (time: number): void => {
    if (time > newest) newest = time;
  };
  const firsts: string[] = [];
  for (const name of names) {
    if (name.includes(".")) note(Number(name.slice(name.indexOf(".") + 1)));
    else firsts.push(name);
  }
  const marked = new Set<string>();
  for (const { key } of firsts.length < SAVES_PER_MARK ? [] : await site.objects.list(marksRoot)) {
    const [time, ...saves] = key.slice(marksRoot.length).split("_");
    note(Number(time));
    for (const save of saves) marked.add(save);
  }
  const short = (name: string): string => name.slice(0, MARKED_DIGITS);
  const readRun = async (run: string[]): Promise<void> => {
    // A damaged save has no time to go by, and must not keep its id from being saved.
    const timeOf = async (name: string): Promise<number | undefined> =>
      (await unlessDamaged(readTailObject(ctx, handles, site, revisionsRoot(site, id) + name)))?.[0]?.savedAt;
    const times = (await Promise.all(run.map(timeOf))).filter((time) => time !== undefined);
    const latest = Math.max(...times);
    note(latest);
    if (times.length < SAVES_PER_MARK) return;
    marks.push(marksRoot + [latest, ...run.map(short)].join("_"));
  };
  const unmarked = firsts.filter((name) => !marked.has(short(name)));
  await pMap(runsOf(unmarked, SAVES_PER_MARK), readRun, { concurrency: 4 });
  return newest;
}

/** Notes the times of the ids' single saves in the tail. Gives the keys of the marks that the saver should leave. */
export async function noteSingleSaves(image: TailPlace, newest: NewestSaves): Promise<string[]> {
  const marks: string[] = [];
  await pMap(
    await listSingles(image, newest.ids),
    async ([id, handle, names]) => newest.note(id, await newestOf(image, handle, names, marks)),
    { concurrency: TAIL_CONCURRENCY },
  );
  return marks;
}
