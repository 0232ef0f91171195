import pMap from "p-map";
import { type Caller, EVERY_STORE, hasRole, ROLES } from "../../kernel/access/roles.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { STAFF_ROOT } from "../../storage/layout.ts";
import { type Entry, ERASURES_ROOT, eraseEntry, readEntry, writeName } from "./entry.ts";
import type * as schemas from "./schemas.ts";
import { MAX_LOOKED_UP, PRINCIPAL, withoutSession } from "./vocabulary.ts";

// Every record names its actor by an opaque principal id. The directory is the one place that links such an id to a name.

export type StaffEntry = Inferred<typeof schemas.staffEntry>;

/** An owner's choice stands before what a token says. */
function shown(principal: string, { owner, token, erasures }: Entry): StaffEntry {
  return { principal, name: (owner ?? token)?.name, source: owner ? "owner" : token && "token", erased: erasures > 0 };
}

/** Records the name in the caller's token, unless they have no role or a name of theirs was ever erased. */
export async function introduce(ctx: Context, caller: Caller, idToken?: string): Promise<StaffEntry> {
  const principal = withoutSession(caller.principal);
  const [entry, name] = await Promise.all([readEntry(ctx, principal), caller.claimedName?.(idToken)]);
  if (name === undefined || entry.erasures > 0 || caller.grants.length === 0) return shown(principal, entry);
  // What they did in a store stays in its records after they have lost their role there.
  const stores = [...new Set([...(entry.token?.stores ?? []), ...caller.grants.map(({ store }) => store)])];
  const isKnown = entry.token?.name === name && entry.token.stores?.length === stores.length;
  if (!isKnown) await writeName(ctx, principal, 0, "token", { name, stores });
  return shown(principal, { ...entry, token: { name } });
}

/** One tenant's staff do not learn the names of another's. An owner's name for someone who never signed in is for all. */
function maySee(caller: Caller, { token }: Entry): boolean {
  const stores = token?.stores ?? [EVERY_STORE];
  return caller.grants.length > 0 && stores.some((store) => store === EVERY_STORE || hasRole(caller, store, ...ROLES));
}

/** The names that the caller may see, by principal. Anything else, such as a policy, is left out. */
export async function namesOf(
  ctx: Context,
  caller: Caller,
  principals: readonly string[],
): Promise<Record<string, string>> {
  const lookUp = async (principal: string): Promise<[string, string][]> => {
    const entry = await readEntry(ctx, withoutSession(principal));
    const { name } = shown(principal, entry);
    return name !== undefined && maySee(caller, entry) ? [[principal, name]] : [];
  };
  const wanted = new Set(principals.filter((principal) => PRINCIPAL.test(principal)));
  return Object.fromEntries((await pMap(wanted, lookUp, { concurrency: 16 })).flat());
}

/** Everyone who has a name or had one, in the order of their ids. */
export async function listStaff(ctx: Context, after = ""): Promise<{ items: StaffEntry[]; next?: string | undefined }> {
  const folders = await Promise.all([ctx.content.folders(STAFF_ROOT), ctx.witness.folders(ERASURES_ROOT)]);
  const principals = [...new Set(folders.flat())].filter((each) => PRINCIPAL.test(each) && each > after).sort();
  const page = principals.slice(0, MAX_LOOKED_UP);
  const entries = await pMap(page, async (each) => shown(each, await readEntry(ctx, each)), { concurrency: 16 });
  return {
    items: entries.filter(({ name, erased }) => name !== undefined || erased),
    next: principals.length > page.length ? page.at(-1) : undefined,
  };
}

export async function nameStaff(ctx: Context, given: string, name: string, by: string): Promise<StaffEntry> {
  const principal = withoutSession(given);
  await writeName(ctx, principal, (await readEntry(ctx, principal)).erasures, "owner", { name });
  ctx.log("staff_named", { principal, by });
  return shown(principal, await readEntry(ctx, principal));
}

/** Resolves once a fresh listing finds nothing of their names. It also works on someone who has none yet. */
export async function eraseStaff(ctx: Context, given: string, by: string): Promise<StaffEntry> {
  const principal = withoutSession(given);
  await eraseEntry(ctx, principal);
  ctx.log("staff_erased", { principal, by });
  return { principal, erased: true };
}
