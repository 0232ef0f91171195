import { previewIntake } from "../../forget/control/intake-items.ts";
import type { Request, Source } from "../../forget/requests/request.ts";
import { requestDisposal, submitRequest } from "../../forget/requests/submit.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { NO_LIMITS } from "../../kernel/graft/limits.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { pinJson } from "../../storage/journal/pins.ts";
import { certifyStaged } from "./certify-staged.ts";
import { importLimits } from "./refusals.ts";
import type * as schemas from "./schemas.ts";
import { sourceOf, stagingFor, withStaging } from "./staging.ts";

export interface Adoption {
  readonly kind: "import" | "restore";
  readonly by: string;
  readonly dryRun?: boolean | undefined;
  /** The most items in each list of a dry run. */
  readonly limit?: number | undefined;
  readonly giveUp?: readonly string[] | undefined;
}

/** The request that adopts the source or, for a dry run, what it would do. */
export interface Adopted extends Inferred<typeof schemas.adopted> {
  readonly request?: Request;
}

export async function adopt(ctx: Context, store: string, source: Source, adoption: Adoption): Promise<Adopted> {
  const { kind, by, dryRun, limit, giveUp = [] } = adoption;
  if (dryRun) return previewIntake(ctx, store, kind, { ...source, giveUp }, limit);
  // There can be more keys than a request's row has room for.
  const pin = giveUp.length > 0 ? await pinJson(ctx, store, giveUp) : undefined;
  return { request: await submitRequest(ctx, store, { kind, by, source: { ...source, giveUp: pin } }) };
}

export interface StagedInput extends Inferred<typeof schemas.stagingAddress> {
  readonly parts: number;
  readonly salvage?: boolean | undefined;
}

/** A limit must not keep a store from getting its own data back, so only an import meets the store's limits. */
export async function adoptStaged(ctx: Context, input: StagedInput, adoption: Adoption): Promise<Adopted> {
  const { store, parts, salvage = false } = input;
  const source = await withStaging(ctx, store, input.staging, async (staging, head) => {
    if (staging.withoutPeople && adoption.kind === "import") {
      throw invalid("invalid_input", "A copy without its people is adopted by restoreStaged, under the role restore.");
    }
    const applying = adoption.kind === "import" ? importLimits(head.limits) : NO_LIMITS;
    await certifyStaged(ctx, head, staging, parts, applying, !adoption.dryRun);
    return sourceOf(staging, parts, salvage);
  });
  return adopt(ctx, store, source, adoption);
}

export async function discardStaging(ctx: Context, store: string, ticket: string): Promise<Request> {
  return requestDisposal(ctx, store, sourceOf(await stagingFor(ctx, store, ticket), 0, false));
}
