import type { Context } from "../../kernel/ports/context.ts";
import { notedDamage } from "../../storage/image/damage-notes.ts";
import { damagedObjectsOf } from "../../storage/image/damaged-objects.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { poolKindOf } from "../../storage/layout.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import { LONGEST_UNREAD_MILLISECONDS, readSince } from "../scrub/read-since.ts";
import type { Finding } from "./finding.ts";

/** An index holds nothing of its own, so it needs no backup. */
export function indexDamaged(store: string): Finding {
  const message = "An index is damaged. No data is lost, and a cleanup that verifies everything builds a new one.";
  return { severity: "damaged", code: "index_damaged", message, next: `forgetgate cleanup ${store} --verify all` };
}

/** What earlier readings have found in the live image, and whether the next is overdue. */
export async function scrubFindings(
  ctx: Context,
  head: JournalEntry,
  { restore, lacksIndex }: { restore: string; lacksIndex: boolean },
): Promise<Finding[]> {
  const { store } = head;
  const [objects, { changed }, since] = await Promise.all([
    damagedObjectsOf(ctx, store, "content", head.image),
    notedDamage(ctx, liveSite(ctx, head)),
    readSince(ctx, head),
  ]);
  const faults = [...objects].flatMap(([key, fault]) => (poolKindOf(key) === "index" ? [] : fault));
  const findings = lacksIndex || faults.length < objects.size ? [indexDamaged(store)] : [];
  if (changed.length > 0 || faults.includes("changed")) {
    const message = `Changed or missing bytes were found in stored data. "forgetgate check ${store} --deep" lists them.`;
    findings.push({ severity: "damaged", code: "content_changed", message, next: restore });
  }
  if (faults.includes("mismatched")) {
    const message =
      "A pack is as it was written, but disagrees with the catalog. A Forget may miss some of its records.";
    const next = "Export the store and import it into a new one, which builds its catalog from the records.";
    findings.push({ severity: "damaged", code: "catalog_mismatched", message, next });
  }
  if (ctx.clock.now() - since > LONGEST_UNREAD_MILLISECONDS) {
    const message = `Some stored bytes may not have been read since ${new Date(since).toISOString().slice(0, 10)}.`;
    findings.push({ severity: "overdue", code: "scrub_overdue", message, next: `forgetgate scrub ${store}` });
  }
  return findings;
}
