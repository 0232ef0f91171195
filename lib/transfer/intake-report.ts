import type { OutputOf } from "../api/registry.ts";
import { follow, type Request, unlessStopped, type WaitOptions } from "../client/follow.ts";
import type { Call } from "../client/transport.ts";
import { failed, invalid } from "../core/errors.ts";
import type { Intake } from "../requests/request.ts";
import { interrupted } from "./refusals.ts";
import type { WithoutPeople } from "./without-people.ts";

/** What an import or a restore did or, in a dry run, would do. */
export interface IntakeReport extends Intake {
  readonly store: string;
  readonly generation: number;
  readonly dryRun: boolean;
  readonly request?: Request;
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

function explainFailure({ store, kind, status, blocker, id }: Request): void {
  if (status === "cancelled") throw failed("cancelled", `Request ${id} was cancelled.`);
  if (status !== "failed") return;
  if (blocker?.code === "interrupted") throw interrupted(store);
  if (blocker?.code === "damaged_source") {
    throw invalid("damaged_source", "The copy is missing or does not match its digests, so none of it was taken in.", {
      next: `Use another copy. forgetgate backups ${store} lists the managed ones.`,
    });
  }
  if (blocker?.code === "damaged") {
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
  options: WaitOptions,
): Promise<IntakeReport> {
  const request = adopted.request && (await completed(call, adopted.request, options));
  const result = request?.results.at(-1);
  const { generation } = result ?? (await call("storeStatus", { store }));
  const intake = result?.intake ?? adopted.intake;
  return { store, generation, dryRun: !request, ...NO_INTAKE, ...intake, request };
}
