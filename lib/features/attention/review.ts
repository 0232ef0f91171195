import { ForgetgateError, hasCode } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Flag, hasSettled, raiseFlag, type Topic } from "../../storage/attention-flags.ts";
import { runDue } from "../../storage/due-index.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { QUICK_ROWS } from "../health/backup-condition.ts";
import { type DamageRecord, damageRecordOf, lookForDamage, REVIEW_JOB } from "../health/damage-record.ts";
import { openTasks } from "../outside/outstanding.ts";
import { closureOf, policyOf } from "../retention/policy.ts";
import { lowerFlags, readFlags } from "./flagged.ts";
import type { Need } from "./request-needs.ts";

// A *review* looks at a store itself for the needs that are not requests: a denial, damage, a closure and manual
// tasks. It then raises or lowers the store's flags to match.

/** A review that someone waits for, or that nothing has prompted, reads no catalog with more rows. */
const GLANCE_ROWS = 20_000;

/** Any other finding means that content is lost. */
const NEED_OF_FINDING: Readonly<Record<string, Need["kind"]>> = {
  backup_lost: "damaged",
  index_damaged: "damaged",
  catalog_mismatched: "damaged",
  known_losses: "known-losses",
};

interface ReviewOptions {
  /** Also looks for what no flag announces. */
  readonly isThorough?: boolean;
  /** After this time, it starts no search for damage. */
  readonly deadline?: number;
  readonly maxRows?: number;
}

export interface Review {
  readonly needs: readonly Need[];
  /** It had no time to look for damage, and no earlier look has left a record. */
  readonly isUnexamined?: boolean;
}

/** The need that an error shows. One that is not the product's own is thrown on. */
export function needOfError(error: unknown): Need {
  if (!(error instanceof ForgetgateError)) throw error;
  return { kind: hasCode(error, "damaged") ? "lost" : "denied", code: error.code };
}

function damageNeeds(record: DamageRecord | undefined): Need[] {
  const needs = (record?.codes ?? []).map((code): Need => ({ kind: NEED_OF_FINDING[code] ?? "lost", code }));
  return needs.filter(({ kind }, index) => needs.findIndex((first) => first.kind === kind) === index);
}

class StoreReview {
  readonly #ctx: Context;
  readonly #store: string;
  readonly #flags: readonly Flag[];
  readonly #startedAt: number;

  constructor(ctx: Context, store: string, flags: readonly Flag[]) {
    this.#ctx = ctx;
    this.#store = store;
    this.#flags = flags;
    this.#startedAt = ctx.clock.now();
  }

  async run(options: ReviewOptions): Promise<Review> {
    const needs: Need[] = [];
    try {
      const head = await enter(this.#ctx, this.#store);
      if (options.isThorough || this.#has("closure")) needs.push(...(await this.#closure(head)));
      if (options.isThorough || this.#has("tasks")) needs.push(...(await this.#tasks()));
      if (!options.isThorough && !this.#has("damage")) return { needs };
      const damage = await this.#damage(head, options);
      return { ...damage, needs: [...needs, ...damage.needs] };
    } catch (error) {
      const isInNeed = !hasCode(error, "unknown_store");
      if (isInNeed) needs.push(needOfError(error));
      await this.#settle("damage", isInNeed);
      return { needs };
    }
  }

  #has(topic: Topic): boolean {
    return this.#flags.some((flag) => flag.topic === topic);
  }

  async #settle(topic: Topic, isInNeed: boolean): Promise<void> {
    if (isInNeed && !this.#has(topic)) await raiseFlag(this.#ctx, this.#store, topic);
    await lowerFlags(this.#ctx, this.#flags, topic, { lookedAt: this.#startedAt, isInNeed });
  }

  async #closure(head: JournalEntry): Promise<Need[]> {
    const at = closureOf(await policyOf(this.#ctx, head))?.downloadUntil;
    await this.#settle("closure", at !== undefined);
    return at === undefined ? [] : [{ kind: at > this.#startedAt ? "closing" : "closed", at }];
  }

  async #tasks(): Promise<Need[]> {
    const tasks = (await openTasks(this.#ctx, this.#store)).sort((a, b) => a.at - b.at);
    await this.#settle("tasks", tasks.length > 0);
    return tasks.slice(0, 1).map(({ request, at }) => ({ kind: "tasks", count: tasks.length, request, at }));
  }

  async #damage(head: JournalEntry, options: ReviewOptions): Promise<Review> {
    const { isThorough, deadline = Infinity, maxRows = GLANCE_ROWS } = options;
    const ctx = this.#ctx;
    const last = await damageRecordOf(ctx, this.#store);
    const isCurrent =
      last?.seq === head.seq && this.#flags.every((flag) => flag.topic !== "damage" || hasSettled(flag, last.at));
    if ((isCurrent && !isThorough) || ctx.clock.now() > deadline) {
      return { needs: damageNeeds(last), isUnexamined: last === undefined };
    }
    const { record } = await readingAfresh(ctx, this.#store, (image) => lookForDamage(ctx, image.head, maxRows));
    await this.#settle("damage", record.codes.length > 0);
    return { needs: damageNeeds(record) };
  }
}

export function reviewStore(
  ctx: Context,
  store: string,
  flags: readonly Flag[],
  options: ReviewOptions,
): Promise<Review> {
  return new StoreReview(ctx, store, flags).run(options);
}

/** For the schedule. Each store is due once a day, which finds damage that no call has met, and flags that were lost. */
export function reviewDueStores(ctx: Context): Promise<void> {
  return runDue(ctx, REVIEW_JOB, async (store) => {
    const flags = (await readFlags(ctx, store)).get(store) ?? [];
    const isSuspect = flags.some(({ topic }) => topic === "damage");
    await reviewStore(ctx, store, flags, { isThorough: true, maxRows: isSuspect ? QUICK_ROWS : GLANCE_ROWS });
    return undefined;
  });
}
