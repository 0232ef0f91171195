import { planEffect } from "../../forget/planner/effect.ts";
import { heldRows } from "../../forget/planner/held-rows.ts";
import { NO_ROOTS } from "../../forget/requests/roots.ts";
import { DEFAULT_CASCADE_LIMIT } from "../../forget/requests/submit.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { loadLive } from "../../storage/image/load-inventory.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { type Hold, holdsOf } from "../../storage/journal/holds.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { withLinks } from "../../store/person-records/links.ts";
import { RESERVED_PREFIX } from "../../store/saves/save.ts";
import { listDocuments, listMessages } from "../evidence/listing.ts";
import { OPENING, personalId } from "../evidence/names.ts";
import { EVIDENCE_RULE, isPersonal, rowNamed } from "../evidence/planning-rule.ts";
import { type Deadline, Deadlines } from "./deadlines.ts";
import { type PeriodEnd, periodEndOf } from "./period.ts";
import { type Policy, type PolicyInForce, ruleFinder } from "./policy.ts";
import type * as schemas from "./schemas.ts";
import { unredacted } from "./unredacted.ts";

export interface Due extends Inferred<typeof schemas.dueItem> {
  /** As a request's roots name it: an artifact's revision, or the id of a record's personal part. */
  readonly handle?: Handle;
}

export interface RetentionSurvey {
  /** Longest due first. */
  readonly due: readonly Due[];
  /** What derives from the due items and goes with them: pieces of records, and anything else. */
  readonly pieces: number;
  readonly derived: number;
  /** When the store is worth another look, if nothing is due now. */
  readonly next: number;
}

type FoundDue = Omit<Due, "standing" | "handle"> & { readonly row?: number | undefined };
type Consider = (kind: Due["kind"], id: string, deadline: Deadline, row?: number) => boolean;

function considerArtifacts(inventory: Inventory, policy: Policy, consider: Consider): void {
  if (policy.prefixes.length === 0) return;
  const ruleOf = ruleFinder(inventory.handles, policy);
  const endings = new Map<unknown, PeriodEnd>(policy.prefixes.map((rule) => [rule, periodEndOf(rule.period)]));
  for (const row of inventory.rows()) {
    const id = inventory.name(row);
    if (inventory.kind(row) !== "revision" || inventory.lost.has(row) || id.startsWith(RESERVED_PREFIX)) continue;
    const dueAt = endings.get(ruleOf(id))?.(inventory.clockTime(row));
    if (dueAt !== undefined) consider("artifact", id, { dueAt, reason: "retention" }, row);
  }
}

function weigh(
  inventory: Inventory,
  holds: readonly Hold[],
  found: readonly FoundDue[],
  staying: readonly string[],
): Omit<RetentionSurvey, "next"> {
  const rootOf = (record: string): number | undefined => rowNamed(inventory, personalId(record, OPENING));
  // A record without a root was redacted while the store was read.
  const rooted = found.flatMap(({ row, ...item }) => {
    const root = row ?? rootOf(item.id);
    return root === undefined ? [] : [{ item, root }];
  });
  const objects = rooted.map(({ root }) => inventory.handle(root));
  const legalHolds = heldRows(inventory, holds);
  const { heldBy } = planEffect(EVIDENCE_RULE, inventory, { ...NO_ROOTS, objects }, legalHolds);
  const needed = inventory.closure(staying.flatMap((record) => rootOf(record) ?? []));
  const going = new Set(
    rooted.flatMap(({ item, root }) => (item.kind === "unsigned" || heldBy(root) || needed.has(root) ? [] : [root])),
  );
  const following = [...inventory.cascade(going).keys()].filter((row) => !going.has(row));
  const derived = following.filter((row) => !isPersonal(inventory, row));
  const isLarge = derived.length > DEFAULT_CASCADE_LIMIT;
  const gated = inventory.closure(derived.filter((row) => isLarge || inventory.kind(row) === "decision"));
  const due = rooted.map(({ item, root }): Due => {
    if (item.kind === "unsigned") return { ...item, standing: legalHolds(root) ? "held" : "free" };
    const handle = item.kind === "artifact" ? inventory.handle(root) : inventory.nameHandle(root);
    if (!going.has(root)) return { ...item, handle, standing: heldBy(root) ? "held" : "needed" };
    return { ...item, handle, standing: gated.has(root) ? "approval" : "free" };
  });
  due.sort((a, b) => a.dueAt - b.dueAt);
  return { due, pieces: following.length - derived.length, derived: derived.length };
}

/** What a policy makes due in a store at `now`. It changes nothing, and reads no personal data. */
export async function surveyRetention(
  ctx: Context,
  store: string,
  policy: PolicyInForce,
  now: number,
): Promise<RetentionSurvey> {
  const deadlines = new Deadlines(policy);
  const found: FoundDue[] = [];
  const staying: string[] = [];
  // A write that is under way has its time already, and may not be visible yet.
  let next = deadlines.ofUnwritten(now - ctx.tuning.writeMilliseconds);
  const consider: Consider = (kind, id, deadline, row) => {
    const isDue = deadline.dueAt <= now;
    if (isDue) found.push({ kind, id, ...deadline, row });
    else next = Math.min(next, deadline.dueAt);
    return isDue;
  };
  for await (const document of unredacted((query) => listDocuments(ctx, store, query))) {
    consider("unsigned", document.id, deadlines.ofUnsigned(document));
    if (!consider("document", document.id, deadlines.ofDocument(document))) staying.push(document.id);
  }
  for await (const message of unredacted((query) => listMessages(ctx, store, query))) {
    consider("message", message.id, deadlines.ofMessage(message));
  }
  if (found.length === 0 && policy.prefixes.length === 0) return { due: [], pieces: 0, derived: 0, next };
  const [inventory, holds] = await readingAfresh(ctx, store, ({ head }) =>
    Promise.all([loadLive(ctx, head).then((live) => withLinks(ctx, head, live)), holdsOf(ctx, head)]),
  );
  considerArtifacts(inventory, policy, consider);
  return { ...weigh(inventory, holds, found, staying), next };
}
