import { claimOf } from "../../forget/planner/claim.ts";
import { planEffect } from "../../forget/planner/effect.ts";
import { heldRows } from "../../forget/planner/held-rows.ts";
import { loadReach } from "../../forget/planner/load-reach.ts";
import { NO_ROOTS } from "../../forget/requests/roots.ts";
import { DEFAULT_CASCADE_LIMIT } from "../../forget/requests/submit.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { DAY } from "../../kernel/common/time.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { loadLive } from "../../storage/image/load-inventory.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { type Hold, holdsOf } from "../../storage/journal/holds.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { answerFromPart } from "../../store/access/kept-inventory.ts";
import type { Neighbourhood } from "../../store/access/neighbourhood.ts";
import { withLinks } from "../../store/person-records/links.ts";
import { listDocuments, listMessages } from "../evidence/listing.ts";
import { evidenceId, isDocumentId, OPENING, personalId } from "../evidence/names.ts";
import { EVIDENCE_RULE, isPersonal, personalParts, rowNamed } from "../evidence/planning-rule.ts";
import { ArtifactDeadlines } from "./artifact-deadlines.ts";
import { type Deadline, Deadlines } from "./deadlines.ts";
import type { PolicyInForce } from "./policy.ts";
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
  /** Messages that are not due, and lose their personal part because it derives from a due item. */
  readonly derivedMessages?: number | undefined;
  /** When the store is worth another look, if nothing is due now. */
  readonly next: number;
}

type FoundDue = Omit<Due, "standing" | "handle"> & { readonly row?: number | undefined };

/** The documents and messages that are due, and what is known of the others. */
interface RecordSurvey {
  readonly found: readonly FoundDue[];
  /** Whether a document keeps its personal part. */
  stays(inventory: Inventory, document: string): boolean;
  readonly next: number;
}

/** How much earlier than an older record's creation a record's times may be, through clocks that disagree. */
const CLOCK_SLACK = DAY;

/** Reads records oldest first, until the rest are too young to be due or to come next. */
async function surveyRecords(ctx: Context, store: string, policy: PolicyInForce, now: number): Promise<RecordSurvey> {
  const deadlines = new Deadlines(policy);
  const found: FoundDue[] = [];
  // A write that is under way has its time already, and may not be visible yet.
  let next = deadlines.ofUnwritten(now - ctx.tuning.writeMilliseconds);
  const consider = (kind: Due["kind"], id: string, deadline: Deadline): boolean => {
    const isDue = deadline.dueAt <= now;
    if (isDue) found.push({ kind, id, ...deadline });
    else next = Math.min(next, deadline.dueAt);
    return isDue;
  };
  const mayMatter = (kind: "document" | "message", createdAt: number): boolean => {
    const earliest = deadlines.ofCreatedFrom(kind, createdAt - CLOCK_SLACK);
    return earliest <= now || earliest < next;
  };
  const staying = new Set<string>();
  /** The documents after this one were not read. */
  let lastRead: string | undefined = "";
  if (mayMatter("document", 0)) {
    lastRead = undefined;
    for await (const document of unredacted((query) => listDocuments(ctx, store, query))) {
      consider("unsigned", document.id, deadlines.ofUnsigned(document));
      if (!consider("document", document.id, deadlines.ofDocument(document))) staying.add(document.id);
      if (mayMatter("document", document.createdAt)) continue;
      lastRead = document.id;
      break;
    }
  }
  if (mayMatter("message", 0)) {
    for await (const message of unredacted((query) => listMessages(ctx, store, query))) {
      consider("message", message.id, deadlines.ofMessage(message));
      if (!mayMatter("message", message.createdAt)) break;
    }
  }
  const stays = (inventory: Inventory, document: string): boolean =>
    lastRead !== undefined && document > lastRead ? isUnredacted(inventory, document) : staying.has(document);
  return { found, stays, next };
}

/** Whether a listing of unredacted records would have it. */
function isUnredacted(inventory: Inventory, record: string): boolean {
  const opening = rowNamed(inventory, evidenceId(record, OPENING));
  const isListed = opening !== undefined && !inventory.isStub(opening);
  return isListed && rowNamed(inventory, evidenceId(record, "redaction")) === undefined;
}

/** The inventory's artifacts that are due, by id, and when the next of its others is. */
function surveyArtifacts(
  inventory: Inventory,
  deadlines: ArtifactDeadlines,
  now: number,
): { found: FoundDue[]; next: number } {
  const found: (FoundDue & { row: number })[] = [];
  let next = Infinity;
  for (const row of inventory.rows()) {
    const dueAt = inventory.lost.has(row) ? Infinity : deadlines.ofRow(inventory, row);
    if (dueAt <= now) found.push({ kind: "artifact", id: inventory.name(row), dueAt, reason: "retention", row });
    else next = Math.min(next, dueAt);
  }
  return { found: found.sort((a, b) => inventory.compare(a.row, b.row)), next };
}

function weigh(
  inventory: Inventory,
  holds: readonly Hold[],
  found: readonly FoundDue[],
  stays: RecordSurvey["stays"],
): Omit<RetentionSurvey, "next"> {
  const rootOf = (record: string): number | undefined => rowNamed(inventory, personalId(record, OPENING));
  // A record without a root was redacted while the store was read.
  const rooted = found.flatMap(({ row, ...item }) => {
    const root = row ?? rootOf(item.id);
    return root === undefined ? [] : [{ item, root }];
  });
  const objects = rooted.map(({ root }) => inventory.handle(root));
  const legalHolds = heldRows(inventory, holds);
  const { heldBy, reach } = planEffect(EVIDENCE_RULE, inventory, { ...NO_ROOTS, objects }, legalHolds);
  const staying = [...personalParts(inventory, reach.keys()).keys()].filter(
    (record) => isDocumentId(record) && stays(inventory, record),
  );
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
  const dueRecords = new Set(rooted.flatMap(({ item, root }) => (going.has(root) ? item.id : [])));
  const messages = [...personalParts(inventory, following)].filter(
    ([record, rows]) => !isDocumentId(record) && !dueRecords.has(record) && !rows.some((row) => heldBy(row)),
  );
  const pieces = following.length - derived.length;
  return { due, pieces, derived: derived.length, derivedMessages: messages.length || undefined };
}

/** What a policy makes due in a store at `now`. It changes nothing, and reads no personal data. */
export async function surveyRetention(
  ctx: Context,
  store: string,
  policy: PolicyInForce,
  now: number,
): Promise<RetentionSurvey> {
  const records = await surveyRecords(ctx, store, policy, now);
  if (records.found.length === 0 && policy.prefixes.length === 0)
    return { due: [], pieces: 0, derived: 0, next: records.next };
  return readingAfresh(ctx, store, async (image) => {
    const { head, handles } = image;
    const holds = await holdsOf(ctx, head);
    const deadlines = new ArtifactDeadlines(handles, policy);
    const survey = (inventory: Inventory, nextUnloaded = Infinity): RetentionSurvey => {
      const { found, next } = surveyArtifacts(inventory, deadlines, now);
      const weighed = weigh(inventory, holds, [...records.found, ...found], records.stays);
      return { ...weighed, next: Math.min(records.next, next, nextUnloaded) };
    };
    const surveyPart = async (around: Neighbourhood): Promise<RetentionSurvey> => {
      const { inventory } = around;
      const nextUnloaded = await deadlines.loadDue(around, now);
      const due = inventory.rowsWhere((row) => deadlines.ofRow(inventory, row) <= now);
      const objects = due.map((row) => inventory.handle(row));
      const names = records.found.map(({ id }) => handles("id", personalId(id, OPENING)));
      const claim = await claimOf(ctx, store, { id: "", kind: "forget", roots: { ...NO_ROOTS, objects, names } });
      await loadReach(around, EVIDENCE_RULE, [claim], holds);
      return survey(inventory, nextUnloaded);
    };
    return (await answerFromPart(image, surveyPart)) ?? survey(await withLinks(ctx, head, await loadLive(ctx, head)));
  });
}
