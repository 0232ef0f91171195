import pMap from "p-map";
import { claimOf } from "../../forget/planner/claim.ts";
import { heldRows } from "../../forget/planner/held-rows.ts";
import { loadReach } from "../../forget/planner/load-reach.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import { NO_ROOTS, type StoredRoots } from "../../forget/requests/roots.ts";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Hold, holdsOf } from "../../storage/journal/holds.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import { OPENING, personalId } from "./names.ts";
import { EVIDENCE_RULE, rowNamed } from "./planning-rule.ts";
import type * as schemas from "./schemas.ts";
import type { RedactionReason } from "./vocabulary.ts";

export type PendingRedaction = Inferred<typeof schemas.pendingRedaction>;

/** The open requests that ask for a record's redaction, by the record's id. A record may have been redacted already. */
export async function pendingRedactions(ctx: Context, store: string): Promise<Map<string, PendingRedaction[]>> {
  // A request in the register names people or ids, and never a record with its reason.
  const requests = (await openRequests(ctx, store)).filter(({ kind, register }) => kind === "forget" && !register);
  const asked = await pMap(
    requests,
    async ({ id: request, status, requestedBy, requestedAt, roots }) => {
      const { reasons = {} } = roots ? await pinnedJson<StoredRoots>(ctx, store, roots) : NO_ROOTS;
      const common = { request, status, requestedBy, requestedAt };
      return Object.entries(reasons).map(([record, reason]) => ({
        ...common,
        record,
        reason: reason as RedactionReason,
      }));
    },
    { concurrency: 16 },
  );
  return groupBy(asked.flat(), ({ record }) => record);
}

/** The legal holds that keep a document from being redacted: on the store, on a signer, or on what derives from it. */
export function holdsKeeping(ctx: Context, store: string, document: string): Promise<Hold[]> {
  return readingAfresh(ctx, store, async (image) => {
    const holds = await holdsOf(ctx, image.head);
    if (holds.every(({ scope }) => scope === "store")) return [...holds];
    const root = personalId(document, OPENING);
    const roots = { ...NO_ROOTS, names: [image.handles("id", root)] };
    const claim = await claimOf(ctx, store, { id: document, kind: "forget", roots, isDryRun: true });
    return lookAround(
      image,
      (around) => loadReach(around, EVIDENCE_RULE, [claim], holds),
      (inventory) => {
        const row = rowNamed(inventory, root);
        return row === undefined ? [] : holds.filter((hold) => heldRows(inventory, [hold])(row) !== undefined);
      },
    );
  });
}
