import pMap from "p-map";
import { keyedHash } from "../../kernel/access/keyed-hash.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { notFound } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import { decodeRecord, encodeRecord, Records } from "./records.ts";
import type * as schemas from "./schemas.ts";

export const DESTINATION_KINDS = ["webhook", "queue", "manual"] as const;

/** A system that keeps copies of a store's data. A "manual" one cannot be called, so someone erases there by hand. */
export interface Destination extends Inferred<typeof schemas.destination> {
  /** The name and a number, which differs each time that the name is registered anew. */
  readonly id: string;
  readonly store: string;
  /** The journal's when it was added. */
  readonly lastPurge?: number | undefined;
}

export const registrationsOf = (ctx: Context, store: string): Records<Destination> =>
  new Records(ctx, store, "destinations");

export const removalsOf = (ctx: Context, store: string): Records<Pick<Destination, "by" | "at">> =>
  new Records(ctx, store, "removed");

/** Those that have not been removed. */
export async function listDestinations(ctx: Context, store: string): Promise<Destination[]> {
  const registrations = registrationsOf(ctx, store);
  const ids = await registrations.ids();
  const removed = new Set(ids.length > 0 ? await removalsOf(ctx, store).ids() : []);
  return pMap(
    ids.filter((id) => !removed.has(id)),
    (id) => registrations.get(id),
  );
}

/** A task outlives the removal of its destination. A store that never had a manual one is spared the listing of its copies. */
export async function mayHaveTasks(ctx: Context, store: string): Promise<boolean> {
  const registrations = registrationsOf(ctx, store);
  const everAdded = await pMap(await registrations.ids(), (id) => registrations.get(id), { concurrency: 16 });
  return everAdded.some(({ kind }) => kind === "manual");
}

/** Derived, and so stored nowhere. The form is that of Standard Webhooks. */
export async function secretOf(ctx: Context, { store, id }: Destination): Promise<string> {
  return `whsec_${(await keyedHash(ctx.keys, "destination", store, id)).toString("base64")}`;
}

/** A URL may hold a secret or personal text. It is wrapped, and kept in the table, from which it can be deleted. */
export async function setUrl(ctx: Context, { store, id }: Destination, url: URL): Promise<void> {
  const wrapped = (await ctx.keys.wrap(Buffer.from(url.href))).toString("base64");
  await ctx.work.put({ partition: PARTITIONS.destinationUrls(store), key: id, value: encodeRecord({ wrapped }) });
}

export async function urlOf(ctx: Context, { store, id }: Destination): Promise<URL | undefined> {
  const text = await ctx.work.get(PARTITIONS.destinationUrls(store), id);
  if (text === undefined) return undefined;
  const { wrapped } = decodeRecord<{ wrapped: string }>(text);
  return new URL((await ctx.keys.unwrap(Buffer.from(wrapped, "base64"))).toString());
}

export function deleteUrl(ctx: Context, { store, id }: Destination): Promise<void> {
  return ctx.work.delete(PARTITIONS.destinationUrls(store), id);
}

export async function getDestination(ctx: Context, store: string, name: string): Promise<Destination> {
  const destination = (await listDestinations(ctx, store)).find((each) => each.name === name);
  if (destination) return destination;
  throw notFound("unknown_destination", `Store ${store} has no destination ${name}.`);
}
