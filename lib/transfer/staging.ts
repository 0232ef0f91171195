import type { Context } from "../core/context.ts";
import { invalid } from "../core/errors.ts";
import { type Site, stagingAt } from "../image/layout.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { enter } from "../journal/gate.ts";
import { type Handles, handlesFor } from "../journal/handles.ts";
import { type Lease, leased } from "../journal/lease.ts";
import { epochOf } from "../journal/tombstones.ts";
import { ownerTag, STAGING_LIFE_MILLISECONDS } from "../replacement/purge.ts";
import type { Source } from "../requests/request.ts";
import { interrupted } from "./refusals.ts";

const STAGING_NAME = /^((\d+)-(\d+)-([0-9a-f]{8})-[0-9a-f]{16})([0-9a-f]{32})$/;

/** A source on its way in. It is no part of the store until a replacement adopts it. */
export interface Staging {
  readonly name: string;
  readonly epoch: number;
  readonly startedAt: number;
  readonly owner: string;
  readonly site: Site;
  readonly handles: Handles;
}

/** The name ends in a keyed hash, because its epoch, time and owner decide when the staging is disposed of. */
export async function newStaging(ctx: Context, head: JournalEntry): Promise<string> {
  const claim = `${epochOf(head)}-${Math.floor(ctx.clock.now())}-${ownerTag(ctx)}-${ctx.random(8).toString("hex")}`;
  return claim + (await handlesFor(ctx, head.store))("staging", claim);
}

export async function stagingNamed(ctx: Context, store: string, name: string): Promise<Staging> {
  const handles = await handlesFor(ctx, store);
  const [, claim, epoch, startedAt, owner = "", seal] = STAGING_NAME.exec(name) ?? [];
  if (claim === undefined || handles("staging", claim) !== seal) {
    throw invalid("unknown_staging", `Store ${store} has started no such import.`);
  }
  const site = stagingAt(ctx, store, name);
  return { name, epoch: Number(epoch), startedAt: Number(startedAt), owner, site, handles };
}

export function sourceOf({ name, epoch }: Staging, parts: number, salvage: boolean): Source {
  return { kind: "staged", name, epoch, parts, salvage };
}

/** Runs work on a staging that no Forget has overtaken, under the deadline that disposal waits out. */
export function withStaging<T>(
  ctx: Context,
  store: string,
  name: string,
  work: (staging: Staging, head: JournalEntry, lease: Lease) => Promise<T>,
): Promise<T> {
  return leased(ctx, store, async (lease) => {
    const head = await enter(ctx, store);
    const staging = await stagingNamed(ctx, store, name);
    const isOld = ctx.clock.now() - staging.startedAt > STAGING_LIFE_MILLISECONDS;
    if (isOld || staging.owner !== ownerTag(ctx) || staging.epoch !== epochOf(head)) throw interrupted(store);
    return work(staging, head, lease).catch(async (error: unknown) => {
      throw epochOf(await enter(ctx, store)) === staging.epoch ? error : interrupted(store);
    });
  });
}
