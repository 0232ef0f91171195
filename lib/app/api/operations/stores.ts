import { z } from "zod";
import { setTicketPatterns } from "../../../features/register/kept-tickets.ts";
import { ticketPatterns } from "../../../features/register/schemas.ts";
import { hasRole, ROLES } from "../../../kernel/access/roles.ts";
import { generation, store } from "../../../kernel/common/schemas.ts";
import * as graft from "../../../kernel/graft/schemas.ts";
import type { JournalEntry } from "../../../storage/journal/entry.ts";
import { enter } from "../../../storage/journal/gate.ts";
import { limits, verifySetting } from "../../../storage/journal/schemas.ts";
import * as stores from "../../../store/access/stores.ts";
import * as manifests from "../../../store/reads/manifest.ts";
import { defineOperation } from "../definition/operation.ts";

const status = z.object({
  store,
  generation,
  replacing: z.boolean(),
  limits,
  verify: verifySetting,
  ticketPatterns: ticketPatterns.optional(),
});

function statusOf({
  store,
  generation,
  attempt,
  limits,
  verify,
  ticketPatterns,
}: JournalEntry): z.input<typeof status> {
  return {
    store,
    generation,
    replacing: attempt?.bucket === "content",
    limits,
    verify: verify ?? "written",
    ticketPatterns,
  };
}

export const listStores = defineOperation({
  summary: "Lists the stores in which the caller has a role",
  method: "GET",
  path: "/stores",
  access: "signed-in",
  input: z.object({}),
  output: z.object({ stores: z.array(store) }),
  handler: async (ctx, caller) => ({
    stores: (await stores.listStores(ctx)).filter((name) => hasRole(caller, name, ...ROLES)),
  }),
});

export const createStore = defineOperation({
  summary: "Creates a store unless it exists",
  method: "POST",
  path: "/stores/{store}",
  access: ["write", "admin"],
  input: z.strictObject({ store }),
  output: status,
  handler: async (ctx, _caller, { store }) => statusOf(await stores.ensureStore(ctx, store)),
});

export const storeStatus = defineOperation({
  summary: "Gives a store's generation, limits and settings",
  method: "GET",
  path: "/stores/{store}",
  access: ROLES,
  input: z.object({ store }),
  output: status,
  handler: async (ctx, _caller, { store }) => statusOf(await enter(ctx, store)),
});

export const setLimits = defineOperation({
  summary: "Changes some of a store's limits",
  method: "POST",
  path: "/stores/{store}/limits",
  access: ["admin"],
  input: limits.partial().extend({ store }),
  output: limits,
  handler: (ctx, caller, { store, ...changes }) => stores.setLimits(ctx, store, changes, caller.principal),
});

export const configure = defineOperation({
  summary: "Changes a store's settings",
  method: "POST",
  path: "/stores/{store}/settings",
  access: ["admin"],
  input: z.strictObject({ store, verify: verifySetting.optional(), ticketPatterns: ticketPatterns.optional() }),
  output: status,
  async handler(ctx, caller, { store, verify, ticketPatterns }) {
    if (verify) await stores.setVerify(ctx, store, verify, caller.principal);
    if (ticketPatterns) await setTicketPatterns(ctx, store, ticketPatterns, caller.principal);
    return statusOf(await enter(ctx, store));
  },
});

export const manifest = defineOperation({
  summary:
    "Gives Graft's manifest, in pages that belong together while `id` stays the same. The last page vouches for every byte.",
  method: "GET",
  path: "/stores/{store}/manifest",
  access: ["audit"],
  input: z.object({ store, offset: z.coerce.number<number>().int().min(0).default(0) }),
  output: graft.manifest.extend({
    next: z.int().optional().describe("The offset of the next page"),
  }),
  handler: (ctx, _caller, { store, offset }) =>
    manifests.manifest(ctx, store, { offset, size: ctx.callLimits.manifestPageObjects }),
});
