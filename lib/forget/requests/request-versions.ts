import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { refused, unknownFormat } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { REQUEST_FORMAT, type Request } from "./request.ts";
import { storeOfRequest, timeInId } from "./request-id.ts";

const ROOT = "request-versions/";
/** A request that ended under format 1 was witnessed once, here. That copy counts as its version 0. */
const FORMAT_1_ROOT = "requests/";

/** A request as the witness holds it. Versions count from 1, and each is written once. */
export interface Versioned {
  readonly request: Request;
  readonly version: number;
}

/** What this process knows of a request's versions in the witness. */
interface KnownVersions {
  /** The highest that it has found there or offered. */
  highest: number;
  /** It has looked for the newest. If all writes pass through this process, the witness then has none above `highest`. */
  hasLooked: boolean;
}

const knownByRequest = perContext(() => new LRUCache<string, KnownVersions>({ max: 10_000 }));

function knownVersions(ctx: Context, id: string): KnownVersions {
  const known = knownByRequest(ctx).get(id) ?? { highest: 0, hasLooked: false };
  knownByRequest(ctx).set(id, known);
  return known;
}

/** Names the 25 days or so in which a request was made, so that recent requests can be listed without the old. */
export const periodOf = (sortableTime: string): string => sortableTime.slice(0, 3);

function keyOf(id: string, version: number): string {
  const store = storeOfRequest(id);
  return version === 0
    ? `${FORMAT_1_ROOT}${store}/${id}`
    : `${ROOT}${store}/${periodOf(timeInId(id))}/${id}.${version}`;
}

export function encodeVersioned({ request, version }: Versioned): string {
  return JSON.stringify({ ...request, version });
}

export function decodeVersioned(text: string): Versioned {
  const { version = 0, ...request } = JSON.parse(text) as Request & { readonly version?: number };
  if (!(request.format >= 1 && request.format <= REQUEST_FORMAT)) throw unknownFormat("Request", request.format);
  return { request: { ...request, format: REQUEST_FORMAT }, version };
}

export async function readVersion(ctx: Context, id: string, version: number): Promise<Versioned | undefined> {
  const key = keyOf(id, version);
  const bytes = await ctx.witness.get(key);
  try {
    return bytes && decodeVersioned(bytes.toString());
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    throw refused("witness_damaged", `The witness object ${key} is damaged.`, {
      cause,
      next: "Put it back from a snapshot of the witness.",
    });
  }
}

/** False if another writer, or one that the table has forgotten, has taken this number. */
export async function offerVersion(ctx: Context, { request, version }: Versioned): Promise<boolean> {
  const key = keyOf(request.id, version);
  const bytes = Buffer.from(encodeVersioned({ request: { ...request, token: undefined }, version }));
  // Before the write, which may land even if it fails.
  const known = knownVersions(ctx, request.id);
  known.highest = Math.max(known.highest, version);
  if ((await ctx.witness.put(key, bytes, { ifAbsent: true })) === "written") return true;
  return (await ctx.witness.get(key))?.equals(bytes) === true;
}

/** The newest version after `after`, if there is one. That there is none takes at most one read to tell. */
export async function versionAfter(ctx: Context, id: string, after: number): Promise<Versioned | undefined> {
  const known = knownVersions(ctx, id);
  if (ctx.seesEveryWrite && known.hasLooked && after > 0 && after >= known.highest) return undefined;
  let newest: Versioned | undefined;
  for (let stride = 1; stride >= 1; ) {
    const found = await readVersion(ctx, id, (newest?.version ?? after) + stride);
    newest = found ?? newest;
    stride = found ? stride * 2 : stride / 2;
  }
  known.highest = Math.max(known.highest, newest?.version ?? after);
  known.hasLooked = true;
  return newest ?? (after === 0 ? readVersion(ctx, id, 0) : undefined);
}

export async function storesWithRequests(ctx: Context): Promise<string[]> {
  return (await Promise.all([ROOT, FORMAT_1_ROOT].map((root) => ctx.witness.folders(root)))).flat();
}

/** The newest version of each of a store's requests, by id. With `isWanted`, of those in some periods only. */
export async function listRequestVersions(
  ctx: Context,
  store: string,
  isWanted?: (period: string) => boolean,
): Promise<Map<string, number>> {
  const root = `${ROOT}${store}/`;
  const prefixes = isWanted
    ? (await ctx.witness.folders(root)).filter(isWanted).map((period) => `${root}${period}/`)
    : [root, `${FORMAT_1_ROOT}${store}/`];
  const newest = new Map<string, number>();
  for (const { key } of (await pMap(prefixes, (prefix) => ctx.witness.list(prefix), { concurrency: 8 })).flat()) {
    const [, id, version = 0] = /([^/]+_[0-9a-z]{21})(?:\.(\d+))?$/.exec(key) ?? [];
    if (id !== undefined) newest.set(id, Math.max(newest.get(id) ?? 0, Number(version)));
  }
  return newest;
}
