import { z } from "zod";
import * as holds from "../../../features/holds/holds.ts";
import * as listing from "../../../features/holds/list.ts";
import { holdTarget, namedHold } from "../../../features/holds/schemas.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { conflict } from "../../../kernel/errors/errors.ts";
import { hold } from "../../../storage/journal/schemas.ts";
import { identifier } from "../../../store/identifiers/schemas.ts";
import { defineOperation } from "../definition/operation.ts";

export const placeHold = defineOperation({
  summary: "Keeps a person's data, an id or the whole store from being forgotten until the hold is released",
  method: "POST",
  path: "/stores/{store}/holds",
  access: ["hold"],
  input: z.strictObject({ store, target: holdTarget }),
  output: hold,
  handler: (ctx, caller, { store, target }) => holds.placeHold(ctx, store, target, caller.principal),
  replay: {
    remember: ({ id }) => id,
    async recall(ctx, { store }, id) {
      const placed = (await listing.listHolds(ctx, store)).find((each) => each.id === id);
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
  input: z.strictObject({ store, subject: identifier.optional().describe("Only the holds on this person") }),
  output: z.object({ holds: z.array(namedHold) }),
  handler: async (ctx, _caller, { store, subject }) => ({ holds: await listing.listHolds(ctx, store, subject) }),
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
