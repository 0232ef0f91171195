import pMap from "p-map";
import { joinPasses, type PersonEffect } from "../../forget/requests/person-outcome.ts";
import { ensureReconciled } from "../../forget/requests/reconcile.ts";
import { getRequest } from "../../forget/requests/request-table.ts";
import type { StoredRoots } from "../../forget/requests/roots.ts";
import { conflict } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { isAddressOrPhone } from "../../store/identifiers/identifier.ts";
import { standingOf } from "../../store/people/standing.ts";
import { identifierOf, namesOf } from "../../store/person-records/spellings.ts";
import { mentionsOf } from "./handle-index.ts";

interface Erasure {
  /** The identifier by which the request named them. */
  readonly named: Handle | undefined;
  readonly person: PersonEffect;
}

/** What the latest request that removed one of these identifiers' records did to its person. */
async function lastErasure(ctx: Context, store: string, names: readonly Handle[]): Promise<Erasure | undefined> {
  await ensureReconciled(ctx, store);
  const mentions = (await pMap(names, (name) => mentionsOf(ctx, store, name))).flat();
  for (const { request: id, position = 0 } of mentions.sort((a, b) => (a.request < b.request ? 1 : -1))) {
    const { roots, results } = await getRequest(ctx, id);
    const pins = results.flatMap(({ people }) => people ?? []);
    const passes = await pMap(pins, (pin) => pinnedJson<PersonEffect[]>(ctx, store, pin));
    const person = joinPasses(passes.flatMap((pass) => pass[position] ?? []));
    if (roots === undefined || person.record !== "removed") continue;
    return { named: (await pinnedJson<StoredRoots>(ctx, store, roots)).subjects?.[position], person };
  }
  return undefined;
}

/**
 * Refuses to readmit by itself an address or alias that was linked to another identifier. It would become a person with
 * no link to the new account, and the next erasure by that address would miss the account's data.
 */
export async function refuseIfItWasLinked(ctx: Context, store: string, who: string): Promise<void> {
  const identifier = identifierOf(who);
  const names = await readingAfresh(ctx, store, async (image) =>
    (await standingOf(image, identifier)).status === "erased" ? namesOf(image.handles, identifier) : [],
  );
  const erasure = names.length > 0 ? await lastErasure(ctx, store, names) : undefined;
  if (!erasure) return;
  const { aliases, ownNames } = erasure.person;
  const hadOthers = [erasure.named, ...aliases].some((name) => name !== undefined && !names.includes(name));
  const wasAlias = ownNames !== undefined && !ownNames.some((name) => names.includes(name));
  if (!hadOthers || !(wasAlias || isAddressOrPhone(who))) return;
  const message = `"${who}" was linked to another identifier. Readmitted alone, an erasure by it would miss their new account.`;
  throw conflict("was_linked", message, {
    next:
      `If they have signed up again: forgetgate people alias ${store} USER_ID WHO --readmit, or ` +
      "store.alias(userId, [who], { readmit: true }). If it is now their only identifier, add --own-person (ownPerson).",
  });
}
