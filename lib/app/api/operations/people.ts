import { z } from "zod";
import * as admissions from "../../../features/people/admit.ts";
import * as attribution from "../../../features/people/attribute.ts";
import * as changes from "../../../features/people/change-people.ts";
import * as holdings from "../../../features/people/holdings.ts";
import { linked, person, personalRevision } from "../../../features/people/schemas.ts";
import * as entries from "../../../features/register/entries.ts";
import { forgetInStores } from "../../../features/register/everywhere.ts";
import { refuseIfItWasLinked } from "../../../features/register/readmission.ts";
import { filing, personHistory } from "../../../features/register/schemas.ts";
import { EVERY_STORE, hasRole } from "../../../kernel/access/roles.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { forbidden } from "../../../kernel/errors/errors.ts";
import { bareReference } from "../../../kernel/graft/schemas.ts";
import { verifyAll } from "../../../storage/journal/schemas.ts";
import { looseReference } from "../../../store/access/schemas.ts";
import { listStores } from "../../../store/access/stores.ts";
import { identifier } from "../../../store/identifiers/schemas.ts";
import { standing } from "../../../store/people/schemas.ts";
import { listedRevision } from "../../../store/reads/schemas.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";
import { pageLimit } from "../schemas/common.ts";
import { attempted, REGISTRARS } from "../schemas/register.ts";
import { replayEverywhere } from "./replay-everywhere.ts";

const STORES_PER_CALL = 50;
/** The roles that may readmit a barred identifier, directly or as an alias. */
const READMITTERS = ["write", "approve"] as const;

const who = identifier;
const page = { after: bareReference.optional(), limit: pageLimit };

export const addAliases = defineOperation({
  summary: "Makes other identifiers stand for a person, who is created if new",
  method: "POST",
  path: "/stores/{store}/people/aliases",
  access: READMITTERS,
  input: z.strictObject({
    store,
    who,
    aliases: z.array(identifier).min(1).max(MAX_BATCH).readonly(),
    readmit: z
      .boolean()
      .optional()
      .describe("For someone who signs up again: accept aliases that are barred. The role approve can add no others."),
  }),
  output: linked,
  async handler(ctx, caller, { store, who, aliases, readmit }) {
    const onlyReadmit = !hasRole(caller, store, "write");
    if (onlyReadmit && !readmit) throw forbidden("role_missing", `This needs the role write in store ${store}.`);
    const readmitBy = readmit ? caller.principal : undefined;
    return admissions.addAliases(ctx, store, who, aliases, { readmitBy, onlyReadmit, by: caller.principal });
  },
});

export const readmit = defineOperation({
  summary:
    "Makes a barred identifier a person of its own. For someone who signs up again, use addAliases with `readmit`.",
  method: "POST",
  path: "/stores/{store}/people/readmit",
  access: READMITTERS,
  input: z.strictObject({
    store,
    who,
    ownPerson: z.boolean().optional().describe("Accept an identifier that was linked to another when it was erased"),
  }),
  output: person,
  async handler(ctx, caller, { store, who, ownPerson }) {
    if (!ownPerson) await refuseIfItWasLinked(ctx, store, who);
    return { person: await admissions.readmit(ctx, store, who, caller.principal) };
  },
});

export const mergePeople = defineOperation({
  summary: "Makes two people one, for erasures, holds and exports. It cannot be undone.",
  method: "POST",
  path: "/stores/{store}/people/merge",
  access: ["write"],
  input: z.strictObject({ store, who, other: identifier }),
  output: linked,
  handler: (ctx, caller, { store, who, other }) => changes.mergePeople(ctx, store, who, other, caller.principal),
});

export const unalias = defineOperation({
  summary: "Frees an identifier for someone else. Its person keeps their data, and nothing is barred.",
  method: "POST",
  path: "/stores/{store}/people/unalias",
  access: ["write"],
  input: z.strictObject({ store, who: identifier.describe("The identifier to free") }),
  output: z.object({}),
  async handler(ctx, caller, { store, who }) {
    await changes.unalias(ctx, store, who, caller.principal);
    return {};
  },
  // A repeat must not run again, or it would take the identifier from its next owner.
  replay: { remember: () => "done", recall: async () => ({}) },
});

export const attribute = defineOperation({
  summary: "Makes a stored revision about these people, as if it had been saved so",
  method: "POST",
  path: "/stores/{store}/people/attribute",
  access: ["write"],
  input: z.strictObject({ store, reference: looseReference, about: z.array(identifier).min(1).readonly() }),
  output: z.object({}),
  async handler(ctx, _caller, { store, reference, about }) {
    await attribution.attribute(ctx, store, reference, about);
    return {};
  },
});

export const lookUpPerson = defineOperation({
  summary: "Says whether a person is present, erased, not found or unknown, and gives the requests that named them",
  method: "POST",
  path: "/stores/{store}/people/look-up",
  access: REGISTRARS,
  input: z.strictObject({ store, who }),
  output: personHistory,
  handler: (ctx, _caller, { store, who }) => entries.lookUpPerson(ctx, store, who),
});

export const listAbout = defineOperation({
  summary: "Lists the revisions that are about a person or derive from those",
  method: "POST",
  path: "/stores/{store}/people/data",
  access: ["read", ...REGISTRARS],
  input: z.strictObject({ store, who, ...page }),
  output: z.object({
    items: z.array(personalRevision),
    next: bareReference.optional(),
  }),
  handler: (ctx, _caller, { store, who, ...query }) => holdings.listAbout(ctx, store, who, query),
});

export const listUnattributed = defineOperation({
  summary: "Lists the revisions with no path to any person, which no erasure of a person reaches",
  method: "POST",
  path: "/stores/{store}/people/unattributed",
  access: ["read", ...REGISTRARS],
  input: z.strictObject({ store, ...page }),
  output: z.object({ items: z.array(listedRevision), next: bareReference.optional() }),
  handler: (ctx, _caller, { store, ...query }) => holdings.listUnattributed(ctx, store, query),
});

export const forgetEverywhere = defineOperation({
  summary: "Requests a person's erasure in each store where the caller has the role `request`, a page at a time",
  method: "POST",
  path: "/people/forget",
  access: "signed-in",
  input: z.strictObject({
    who,
    ...filing.shape,
    verify: verifyAll.optional(),
    wherePresent: z
      .boolean()
      .optional()
      .describe("Leave out stores that do not know the person, and bar nothing there"),
    after: store.optional(),
  }),
  output: z.object({
    items: z.array(
      attempted({
        store,
        standing: standing.optional().describe("Before this request. Only `present` leads to any data."),
      }),
    ),
    skipped: z.array(z.object({ store, standing })).default([]).describe("The stores that `wherePresent` left out"),
    next: store.optional(),
    everyStore: z.boolean().describe("False if the caller's roles may leave stores out"),
  }),
  async handler(ctx, caller, { who, wherePresent, after = "", ...filed }) {
    const allowed = (await listStores(ctx)).filter((name) => name > after && hasRole(caller, name, "request"));
    const names = allowed.slice(0, STORES_PER_CALL);
    return {
      ...(await forgetInStores(ctx, names, who, { by: caller.principal, wherePresent, filing: filed })),
      next: allowed.length > names.length ? names.at(-1) : undefined,
      everyStore: hasRole(caller, EVERY_STORE, "request"),
    };
  },
  replay: replayEverywhere,
});
