import { ownerTag, STAGING_LIFE_MILLISECONDS } from "../../forget/disposal/purge.ts";
import type { Source } from "../../forget/requests/request.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Handles, handlesFor } from "../../storage/journal/handles.ts";
import { type Lease, leased } from "../../storage/journal/lease.ts";
import { issueTicket, readTicket } from "../../storage/journal/tickets.ts";
import { epochOf } from "../../storage/journal/tombstones.ts";
import { type Site, stagingAt } from "../../storage/layout.ts";
import { ensureStore } from "../../store/access/stores.ts";
import { admitCopy, type IntakeTerms, type Intent } from "./copy-gate.ts";
import { interrupted } from "./refusals.ts";
import type * as schemas from "./schemas.ts";

interface StagingFacts extends IntakeTerms {
  /** Starts with the epoch, the start time and the owner, so that disposal can judge a staging by its name alone. */
  readonly name: string;
  readonly epoch: number;
  readonly startedAt: number;
  readonly owner: string;
}

/** A source on its way in. It is no part of the store until a replacement adopts it. */
export interface Staging extends StagingFacts {
  readonly site: Site;
  readonly handles: Handles;
}

export type StartedStaging = Inferred<typeof schemas.startedStaging>;

/** Asks the gate, and only then creates a store that is new. */
export async function startStaging(ctx: Context, store: string, intent: Intent): Promise<StartedStaging> {
  const terms = await admitCopy(ctx, store, intent);
  await ensureStore(ctx, store);
  const head = await enter(ctx, store);
  if (terms.withoutPeople && head.tombstones.length > 0) throw interrupted(store);
  const [epoch, startedAt, owner] = [epochOf(head), Math.floor(ctx.clock.now()), ownerTag(ctx)];
  const name = `${epoch}-${startedAt}-${owner}-${ctx.random(8).toString("hex")}`;
  const facts: StagingFacts = { name, epoch, startedAt, owner, ...terms };
  return {
    staging: issueTicket(await handlesFor(ctx, store), "staging", facts),
    takesStamps: terms.taken?.hasTimes ?? false,
  };
}

export async function stagingFor(ctx: Context, store: string, ticket: string): Promise<Staging> {
  const handles = await handlesFor(ctx, store);
  const facts = readTicket<StagingFacts>(handles, "staging", ticket);
  if (!facts) throw invalid("unknown_staging", `Store ${store} has started no such import.`);
  return { ...facts, site: stagingAt(ctx, store, facts.name), handles };
}

export function sourceOf({ name, epoch, taken, origin }: Staging, parts: number, salvage: boolean): Source {
  return { kind: "staged", name, epoch, parts, salvage, taken, origin };
}

/** Runs work on a staging that no Forget has overtaken, under the deadline that disposal waits out. */
export function withStaging<T>(
  ctx: Context,
  store: string,
  ticket: string,
  work: (staging: Staging, head: JournalEntry, lease: Lease) => Promise<T>,
): Promise<T> {
  return leased(ctx, store, async (lease) => {
    const head = await enter(ctx, store);
    const staging = await stagingFor(ctx, store, ticket);
    const isOld = ctx.clock.now() - staging.startedAt > STAGING_LIFE_MILLISECONDS;
    if (isOld || staging.owner !== ownerTag(ctx) || staging.epoch !== epochOf(head)) throw interrupted(store);
    return work(staging, head, lease).catch(async (error: unknown) => {
      throw epochOf(await enter(ctx, store)) === staging.epoch ? error : interrupted(store);
    });
  });
}
