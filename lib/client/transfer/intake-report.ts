import type { OutputOf } from "../../app/api/registry.ts";
import { firstFew } from "../../features/transfer/item-words.ts";
import { interrupted } from "../../features/transfer/refusals.ts";
import type { IntakeItems } from "../../forget/planner/intake-outcome.ts";
import type { NamedItem } from "../../forget/requests/named-item.ts";
import type { Intake } from "../../forget/requests/request.ts";
import {
  conflict,
  type ForgetgateError,
  failed,
  hasCode,
  invalid,
  isCode,
  refused,
} from "../../kernel/errors/errors.ts";
import { follow, type Request, unlessStopped, type WaitOptions } from "../calls/follow.ts";
import type { Call } from "../transports/transport.ts";
import type { WithoutPeople } from "./without-people.ts";

export interface RestoreOptions extends WaitOptions {
  /** Leave out what was forgotten, in place of refusing. It needs the role `restore`. */
  readonly salvage?: boolean;
  /** Report what would happen, and leave the store as it is. */
  readonly dryRun?: boolean;
  /** The keys of unreadable stored objects that it may delete. A dry run lists them as `items.unapproved`. */
  readonly giveUp?: readonly string[];
  /** The most items that one list of the report names: 1,000 by default, and up to 10,000. */
  readonly limit?: number;
}

/** What an import or a restore did or, in a dry run, would do. */
export interface IntakeReport extends Intake {
  readonly store: string;
  readonly generation: number;
  readonly dryRun: boolean;
  /** An item that the client has named from its own folder has no key. */
  readonly items: IntakeItems<Partial<NamedItem>>;
  readonly request?: Request;
  /** The Forget that was filed for what lingers. It awaits approval. */
  readonly followUp?: string;
  /** Of an import with that option. */
  readonly withoutPeople?: WithoutPeople;
}

export const NO_INTAKE: Intake = {
  added: 0,
  repaired: 0,
  lost: 0,
  held: 0,
  lingering: 0,
  forgotten: 0,
  orphans: 0,
  divergedStreams: 0,
  unreadable: 0,
  dropped: 0,
};

export const NO_ITEMS: IntakeItems = {
  added: [],
  repaired: [],
  leftOut: [],
  lost: [],
  held: [],
  diverged: [],
  givenUp: [],
  unapproved: [],
  kept: [],
  truncated: false,
};

function explainFailure({ store, kind, status, blocker, id }: Request): void {
  if (status === "cancelled") throw failed("cancelled", `Request ${id} was cancelled.`);
  if (status !== "failed") return;
  if (isCode(blocker?.code, "interrupted")) throw interrupted(store);
  if (isCode(blocker?.code, "forgotten")) {
    throw refused(
      "forgotten",
      `The copy holds something that store ${store} has forgotten since, so none of it was taken in.`,
      {
        next: `Run the ${kind} again with --salvage, which takes in only what was not forgotten.`,
      },
    );
  }
  if (isCode(blocker?.code, "damaged_source")) {
    throw invalid("damaged_source", "The copy is missing or does not match its digests, so none of it was taken in.", {
      next: `Use another copy. forgetgate backups ${store} lists the managed ones. If there is none, a dry run says how to take in what still reads.`,
    });
  }
  if (isCode(blocker?.code, "damaged")) {
    throw failed("damaged", `Store ${store} is damaged, so the ${kind} was not made.`, {
      next: `forgetgate check ${store} --deep lists the damage. A restore, or --salvage, mends it.`,
    });
  }
}

/** Sees a request through, and throws unless it completes. */
export async function completed(call: Call, { store, id }: Request, options: WaitOptions): Promise<Request> {
  const request = await follow(call, store, id, { onProgress: options.onProgress });
  explainFailure(request);
  return unlessStopped(request);
}

export async function reportOn(
  call: Call,
  store: string,
  adopted: OutputOf<"importStaged">,
  options: RestoreOptions,
): Promise<IntakeReport> {
  const request = adopted.request && (await completed(call, adopted.request, options));
  const result = request?.results.at(-1);
  const { generation } = result ?? (await call("storeStatus", { store }));
  const intake = result?.intake ?? adopted.intake;
  // The work is done, so a failure to name it must not read as a failure to do it.
  const listed =
    request && (await call("intakeItems", { store, request: request.id, limit: options.limit }).catch(() => {}));
  const items = listed ?? adopted.items ?? { ...NO_ITEMS, truncated: true };
  const followUp = result?.followUp?.request;
  return { store, generation, dryRun: !request, ...NO_INTAKE, ...intake, items, request, followUp };
}

/** The `would_give_up` error that a real run would meet, if a dry run shows one. */
export function wouldGiveUp({ store, items: { unapproved } }: IntakeReport): ForgetgateError | undefined {
  if (unapproved.length === 0) return undefined;
  const objects = firstFew(unapproved);
  return conflict("would_give_up", `A restore of ${store} must delete what cannot be read or told apart: ${objects}.`, {
    next: "Keep a copy of those objects if you can. Then run it again with --give-up and their keys, which --dry-run lists.",
  });
}

/**
 * Runs a restore. If it fails with `would_give_up`, a dry run finds the objects to name, since a request keeps only a
 * code.
 */
export async function namingGiveUps(
  { dryRun = false }: RestoreOptions,
  restore: (dryRun: boolean) => Promise<IntakeReport>,
): Promise<IntakeReport> {
  try {
    return await restore(dryRun);
  } catch (error) {
    throw (hasCode(error, "would_give_up") && wouldGiveUp(await restore(true))) || error;
  }
}
