import { z } from "zod";
import { EVERY_STORE, hasRole } from "../../access/roles.ts";
import { forbidden } from "../../core/errors.ts";
import { listStores } from "../../journal/stores.ts";
import { attemptEach } from "../../register/bulk.ts";
import * as entries from "../../register/entries.ts";
import { fileRequest } from "../../register/file-request.ts";
import * as admissions from "../../subjects/admit.ts";
import * as holdings from "../../subjects/holdings.ts";
import { normalizeIdentifier } from "../../subjects/identifier.ts";
import { MAX_BATCH } from "../limits.ts";
import { listedRevision } from "../listing-schemas.ts";
import { defineOperation } from "../operation.ts";
import { attempted, filing, REGISTRARS, registerEntry } from "../register-schemas.ts";
import { replayEverywhere } from "../replay-everywhere.ts";
import { bareReference, base64, pageLimit, store } from "../schemas.ts";

const STORES_PER_CALL = 50;
/** Who may lift a bar, in whichever way. */
const READMITTERS = ["write", "approve"] as const;

const who = z.string().describe("A person, by any of their identifiers");
const person = z.object({ person: bareReference.describe("The record on which their data depends") });
const page = { after: bareReference.optional(), limit: pageLimit };

export const addAliases = defineOperation({
  summary: "Makes other identifiers stand for a person, who is created if new",
  method: "POST",
  path: "/stores/{store}/people/aliases",
  access: READMITTERS,
  input: z.strictObject({
    store,
    who,
    aliases: z.array(z.string()).min(1).max(MAX_BATCH).readonly(),
    readmit: z.boolean().optional().describe("Accept aliases that were erased. The role approve can add no others."),
  }),
  output: person,
  async handler(ctx, caller, { store, who, aliases, readmit }) {
    const onlyReadmit = !hasRole(caller, store, "write");
    if (onlyReadmit && !readmit) throw forbidden("role_missing", `This needs the role write in store ${store}.`);
    const readmitBy = readmit ? caller.principal : undefined;
    return admissions.addAliases(ctx, store, who, aliases, { readmitBy, onlyReadmit, by: caller.principal });
  },
});

export const readmit = defineOperation({
  summary: "Lets data about an erased person be saved again. What was erased stays erased.",
  method: "POST",
  path: "/stores/{store}/people/readmit",
  access: READMITTERS,
  input: z.strictObject({ store, who }),
  output: person,
  handler: async (ctx, caller, { store, who }) => ({
    person: await admissions.readmit(ctx, store, who, caller.principal),
  }),
});

export const lookUpPerson = defineOperation({
  summary: "Says whether a person is present, erased or unknown, and gives the requests that named them",
  method: "POST",
  path: "/stores/{store}/people/look-up",
  access: REGISTRARS,
  input: z.strictObject({ store, who }),
  output: z.object({
    status: z.enum(["present", "erased", "not-found", "unknown"]),
    handle: z.string(),
    entries: z.array(registerEntry),
  }),
  handler: (ctx, _caller, { store, who }) => entries.lookUpPerson(ctx, store, who),
});

export const listAbout = defineOperation({
  summary: "Lists the revisions that are about a person or derive from those",
  method: "POST",
  path: "/stores/{store}/people/data",
  access: ["read", ...REGISTRARS],
  input: z.strictObject({ store, who, ...page }),
  output: z.object({
    items: z.array(listedRevision.extend({ aboutOthers: z.boolean() })),
    next: bareReference.optional(),
  }),
  handler: (ctx, _caller, { store, who, ...query }) => holdings.listAbout(ctx, store, who, query),
});

export const listUnattributed = defineOperation({
  summary:
    "Lists revisions that no erasure of a person reaches: with no person and no dependency, or whose people were lost",
  method: "POST",
  path: "/stores/{store}/people/unattributed",
  access: ["read", ...REGISTRARS],
  input: z.strictObject({ store, ...page }),
  output: z.object({ items: z.array(listedRevision), next: bareReference.optional() }),
  handler: (ctx, _caller, { store, ...query }) => holdings.listUnattributed(ctx, store, query),
});

export const readPeopleList = defineOperation({
  summary: "Reads the people in a CSV file or an xlsx workbook. Keeps nothing.",
  method: "POST",
  path: "/stores/{store}/people/read-list",
  access: REGISTRARS,
  input: z.strictObject({
    store,
    base64,
    column: z.string().min(1).max(256).optional().describe("A header, or a number from 1"),
    sheet: z.string().max(256).optional(),
    encoding: z.string().max(32).optional().describe("Of a text file. The default is utf-8."),
  }),
  output: z.object({
    people: z.array(z.object({ identifier: z.string(), row: z.int() })),
    sheet: z.string().optional(),
    column: z.int(),
    headings: z.array(z.object({ row: z.int(), text: z.string() })).describe("Rows taken as a title or header"),
    duplicates: z.array(z.int()).describe("Rows that repeat an earlier person"),
  }),
  async handler(_ctx, _caller, { store: _store, base64, ...options }) {
    const reader = await import("../../people-list/read.ts");
    return reader.readPeopleList(Buffer.from(base64, "base64"), options);
  },
});

export const forgetEverywhere = defineOperation({
  summary: "Requests a person's erasure in each store where the caller has the role `request`, a page at a time",
  method: "POST",
  path: "/people/forget",
  access: "signed-in",
  input: z.strictObject({
    who,
    ...filing,
    wherePresent: z
      .boolean()
      .optional()
      .describe("Leave out stores that do not know the person, and bar nothing there"),
    after: store.optional(),
  }),
  output: z.object({
    items: z.array(attempted({ store })),
    next: store.optional(),
    everyStore: z.boolean().describe("False if the caller's roles may leave stores out"),
  }),
  async handler(ctx, caller, { who, wherePresent, after = "", ...filed }) {
    const subject = normalizeIdentifier(who);
    const allowed = (await listStores(ctx)).filter((name) => name > after && hasRole(caller, name, "request"));
    const names = allowed.slice(0, STORES_PER_CALL);
    const items = await attemptEach(
      names.map((store) => ({ store })),
      async ({ store }) => {
        if (wherePresent && (await entries.lookUpPerson(ctx, store, subject)).status !== "present") return undefined;
        return fileRequest(ctx, store, { subject }, caller.principal, filed);
      },
    );
    return {
      items,
      next: allowed.length > names.length ? names.at(-1) : undefined,
      everyStore: hasRole(caller, EVERY_STORE, "request"),
    };
  },
  replay: replayEverywhere,
});
