// The two halves of an export. The console puts its review between them.

import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import type { Call } from "../transports/transport.ts";
import type { PersonExport, PersonExportOptions } from "./access-requests.ts";
import { omissionsOf } from "./omissions.ts";
import type { PersonalRevision } from "./people.ts";
import { chooseShared, isShared } from "./shared-items.ts";

export type PersonListing = NonNullable<OutputOf<"planPersonExport">["end"]> & { readonly items: PersonalRevision[] };
export type ExportSubject = Pick<InputOf<"planPersonExport">, "who" | "request" | "answerOpen">;

/** All that an export would choose from, with the plan under which it can be made. */
export async function listPersonData(call: Call, store: string, asked: ExportSubject): Promise<PersonListing> {
  const items: PersonalRevision[] = [];
  for (let page = await call("planPersonExport", { ...asked, store }); ; ) {
    items.push(...page.items);
    if (page.end) return { ...page.end, items };
    page = await call("planPersonExport", { store, cursor: page.next });
  }
}

/** Records an export of a listing, has it delivered, and closes its request. Repeats under one key record one copy. */
export async function exportListing(
  call: Call,
  store: string,
  { plan, items, known, listedAt, otherOpen }: PersonListing,
  options: Omit<PersonExportOptions, "request"> & { readonly idempotencyKey?: string },
): Promise<PersonExport> {
  const { deliver, include, includeShared, idempotencyKey, ...filing } = options;
  const included = await chooseShared(items, { include, includeShared });
  const input = { ...filing, store, plan, included: included.size };
  const { copy, request = "", handover = "" } = await call("recordPersonExport", input, { idempotencyKey });
  const withheld = items.filter((item) => isShared(item) && !included.has(item));
  const lost = items.filter((item) => item.lost);
  const revisions = items.filter((item) => !item.lost && (!item.aboutOthers || included.has(item)));
  const omissions = omissionsOf([...withheld, ...lost]);
  const exported = { request, copy, known, listedAt, otherOpen, revisions, withheld, lost, omissions };
  await deliver?.(exported);
  await call("finishPersonExport", { store, handover, listOnly: deliver === undefined });
  return exported;
}
