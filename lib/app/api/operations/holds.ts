import { z } from "zod";
import * as holds from "../../../features/holds/holds.ts";
import { holdsKeeping } from "../../../features/holds/keeping.ts";
import * as listing from "../../../features/holds/list.ts";
import * as releases from "../../../features/holds/preview-release.ts";
import { freedRequest, holdTarget, namedHold } from "../../../features/holds/schemas.ts";
import { withReferences } from "../../../features/register/hold-references.ts";
import { ticket } from "../../../features/register/schemas.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { conflict, invalid } from "../../../kernel/errors/errors.ts";
import { hold } from "../../../storage/journal/schemas.ts";
import { identifier } from "../../../store/identifiers/schemas.ts";
import { defineOperation } from "../definition/operation.ts";

export const placeHold = defineOperation({
  summary: "Keeps a person's data, an id or the whole store from being forgotten until the hold is released",
  method: "POST",
  path: "/stores/{store}/holds",
  access: ["hold"],
  input: z.strictObject({
    store,
    target: holdTarget,
    reference: ticket
      .optional()
      .describe("Its case reference. It outlives the hold only if it matches one of the store's `ticketPatterns`."),
  }),
  output: hold,
  handler: (ctx, caller, { store, target, reference }) =>
    holds.placeHold(ctx, store, target, caller.principal, reference),
  replay: {
    remember: ({ id }) => id,
    async recall(ctx, { store }, id) {
      const inForce = (await listing.listHolds(ctx, store)).filter((each) => each.id === id);
      const [placed] = await withReferences(ctx, store, inForce);
      if (!placed) throw conflict("hold_released", `The first call placed ${id}, which has been released since.`);
      return placed;
    },
  },
});

export const listHolds = defineOperation({
  summary: "Lists the holds in force, oldest first",
  method: "POST",
  path: "/stores/{store}/holds/list",
  access: ["hold", "request", "approve", "audit"],
  input: z.strictObject({
    store,
    subject: identifier.optional().describe("Only the holds that were placed on this person"),
    keeping: identifier.optional().describe("Every hold that keeps any of this person's data, whatever it is on"),
  }),
  output: z.object({ holds: z.array(namedHold) }),
  async handler(ctx, _caller, { store, subject, keeping }) {
    if (keeping !== undefined && subject !== undefined)
      throw invalid("invalid_input", "Give `subject` or `keeping`, and not both.");
    const listed = await (keeping === undefined
      ? listing.listHolds(ctx, store, subject)
      : holdsKeeping(ctx, store, keeping));
    return { holds: await withReferences(ctx, store, listed) };
  },
});

export const previewRelease = defineOperation({
  summary: "Lists the approved requests that releasing a hold would set going. Changes nothing.",
  method: "GET",
  path: "/stores/{store}/holds/{hold}/release",
  access: ["hold", "request", "approve", "audit"],
  input: z.object({ store, hold: z.string(), after: z.string().max(128).optional() }),
  output: z.object({
    items: z.array(freedRequest),
    next: z.string().optional().describe("A page can be empty and still have a next"),
  }),
  handler: (ctx, _caller, { store, hold, after }) => releases.previewRelease(ctx, store, hold, after),
});

export const releaseHold = defineOperation({
  summary: "Releases a hold. Requests that waited for it go on by themselves.",
  method: "POST",
  path: "/stores/{store}/holds/{hold}/release",
  access: ["hold"],
  input: z.strictObject({ store, hold: z.string() }),
  output: hold,
  handler: (ctx, caller, { store, hold }) => holds.releaseHold(ctx, store, hold, caller.principal),
});
