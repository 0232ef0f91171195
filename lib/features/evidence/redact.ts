import pMap from "p-map";
import type { Request } from "../../forget/requests/request.ts";
import { NO_ROOTS, type StoredRoots } from "../../forget/requests/roots.ts";
import { DEFAULT_CASCADE_LIMIT, submitRequest } from "../../forget/requests/submit.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { enforce } from "../../storage/journal/limits.ts";
import { reading } from "../../store/access/access.ts";
import { lookForIrregular } from "../../store/access/kept-inventory.ts";
import { EVIDENCE_FORMAT } from "./formats.ts";
import { checked, note as noteInput } from "./inputs.ts";
import { requireMessage } from "./messages.ts";
import { evidenceId, idPattern, OPENING, personalId } from "./names.ts";
import { recordsWithStubs } from "./planning-rule.ts";
import { unfinished } from "./record.ts";
import { fillSlot, findPiece, jsonBytes, referenceTo } from "./slots.ts";
import { unknownDocument } from "./trail.ts";
import { REDACTION_REASONS, type RedactionReason } from "./vocabulary.ts";

interface RedactionTarget {
  /** A finished document, or a message. */
  readonly id: string;
  readonly reason: RedactionReason;
  /** Free text. It is kept in the personal part, so it is there while the request waits, and goes with the rest. */
  readonly note?: string | undefined;
}

export interface RedactionOrder {
  /** An opaque principal, or `policy:<name>`. The request is approved in this name. */
  readonly by: string;
  readonly records: readonly RedactionTarget[];
  /** Whatever else is to go in the same replacement. */
  readonly roots?: StoredRoots | undefined;
  readonly cascadeLimit?: number | undefined;
}

async function checkTarget(image: ImageReader, { id, reason, note }: RedactionTarget): Promise<void> {
  if (!REDACTION_REASONS.includes(reason)) {
    throw invalid("invalid_reason", `The reason is one of: ${REDACTION_REASONS.join(", ")}.`);
  }
  checked(noteInput.optional(), note);
  if (idPattern("msg").test(id)) return void (await requireMessage(image, id));
  const isKnown = idPattern("doc").test(id);
  if (isKnown && (await findPiece(image, evidenceId(id, "certificate")))) return;
  if (!isKnown || !(await findPiece(image, evidenceId(id, OPENING)))) throw unknownDocument(image.head.store, id);
  // A document that has lost part of its trail cannot be given an outcome, so it need not have one.
  if (!(await lookForIrregular(image, recordsWithStubs)).includes(id)) throw unfinished(id);
}

async function keepNote(ctx: Context, store: string, { id, note }: RedactionTarget): Promise<void> {
  if (note === undefined) return;
  const salt = ctx.random(16).toString("hex");
  const piece = { id: personalId(id, "note"), payload: jsonBytes({ format: EVIDENCE_FORMAT, salt, note }) };
  await fillSlot(ctx, store, async (image) => {
    const root = await findPiece(image, personalId(id, OPENING));
    // The first note stands: it explains the request that is already on its way.
    if (!root || (await findPiece(image, piece.id))) return undefined;
    return { ids: [piece.id], pieces: [{ ...piece, dependencies: [referenceTo(root)] }] };
  });
}

/**
 * The one way to ask for a redaction: a Forget of the records' personal parts, as one replacement, with no second
 * approver. A record that is already redacted is left as it is.
 */
export async function redact(ctx: Context, store: string, order: RedactionOrder): Promise<Request> {
  const { by, records, roots = NO_ROOTS, cascadeLimit = DEFAULT_CASCADE_LIMIT } = order;
  const names = await reading(ctx, store, async (image) => {
    enforce(image.head.limits, "maxArtifacts", records.length, "The number of records");
    await pMap(records, (target) => checkTarget(image, target), { concurrency: 16 });
    return records.map(({ id }) => image.handles("id", personalId(id, OPENING)));
  });
  await pMap(records, (target) => keepNote(ctx, store, target), { concurrency: 8 });
  const reasons = Object.fromEntries(records.map(({ id, reason }) => [id, reason]));
  return submitRequest(ctx, store, {
    kind: "forget",
    by,
    roots: { ...roots, names: [...roots.names, ...names], reasons: { ...roots.reasons, ...reasons } },
    standing: { cascadeLimit },
  });
}
