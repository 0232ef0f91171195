import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { conflict, failed, invalid, refused } from "../../kernel/errors/errors.ts";
import {
  type Decision,
  type DecisionRequest,
  decide,
  encodeDecision,
  parseDecision,
} from "../../kernel/graft/decision.ts";
import { assertDigest } from "../../kernel/graft/reference.ts";
import { assertText } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { decisionDraft } from "../../storage/catalog/drafts.ts";
import type { Located } from "../../storage/catalog/entry.ts";
import { readDocuments } from "../../storage/catalog/records.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { singleKey } from "../../storage/image/tail.ts";
import { writeToTail } from "../../storage/image/write-tail.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { enforce } from "../../storage/journal/limits.ts";
import { writing } from "../access/access.ts";
import { watchTail } from "../access/long-tail.ts";
import { isForgotten } from "../access/references.ts";
import { nextSaveTime } from "../access/save-time.ts";
import type * as schemas from "./schemas.ts";
import { loadSelection, putSelection } from "./selections.ts";

export type AcceptInput = Inferred<typeof schemas.acceptInput>;

export type WithdrawInput = Inferred<typeof schemas.withdrawInput>;

export async function loadDecision(image: ImageReader, entry: Located | undefined): Promise<Decision | undefined> {
  return entry && (await readDocuments(image.ctx, [entry], parseDecision))[0];
}

/**
 * Appends a decision to its stream. `written` holds this call's records from tries on earlier images. If one of them
 * was carried over, it is the result, even if other decisions have followed it.
 */
async function appendDecision(
  image: ImageReader,
  request: DecisionRequest,
  written: Map<Digest, Decision>,
  lease: Lease,
): Promise<Decision> {
  const { ctx, site, handles } = image;
  const keyDigest = sha256(request.key);
  // Losing the race for a number means a new head, which settles the request on the second pass.
  for (let pass = 0; pass < 2; pass++) {
    const records = await image.decisionsOf(request.stream);
    const own = written.get(records.find(({ digest }) => written.has(digest))?.digest ?? "");
    if (own) return own;
    const document = encodeDecision((records.at(-1)?.sequence ?? 0) + 1, request);
    const [head, sameKey] = await Promise.all([
      loadDecision(image, records.at(-1)),
      loadDecision(
        image,
        records.find(({ content }) => content === keyDigest),
      ),
    ]);
    const repeated = decide(request, { head, sameKey });
    if (repeated) return repeated;
    const decision = parseDecision(document);
    enforce(image.head.limits, "maxDecisions", decision.sequence, `The length of stream "${request.stream}"`);
    if (await isForgotten(image, decision.id)) {
      throw refused("forgotten", `This decision of stream "${request.stream}" was forgotten, and cannot come back.`);
    }
    const draft = decisionDraft(handles, decision, document, nextSaveTime(ctx));
    const key = singleKey(site, draft.entry);
    written.set(decision.id, decision);
    if ((await writeToTail(image, key, [draft], lease)) === "written") {
      await watchTail(image, key);
      return decision;
    }
  }
  throw failed("busy", `Stream "${request.stream}" changed too often. Try again.`);
}

export function accept(ctx: Context, store: string, input: AcceptInput): Promise<Decision> {
  const { stream, key, actor, reason, purpose, expected: previous, roots, selection: given } = input;
  const written = new Map<Digest, Decision>();
  return writing(ctx, store, async (image, lease) => {
    if ((roots === undefined) === (given === undefined)) {
      throw invalid("invalid_reference", "An acceptance takes either roots or a selection.");
    }
    // As in Graft, the selection stays even if the decision is then refused.
    const { id: selection } = await (roots ? putSelection(image, roots, lease) : loadSelection(image, given ?? ""));
    assertText(stream, "stream");
    assertText(key, "key");
    const request = { stream, key, previous, action: "accept", selection, actor, reason, purpose } as const;
    return appendDecision(image, request, written, lease);
  });
}

export async function withdraw(ctx: Context, store: string, input: WithdrawInput): Promise<Decision> {
  const { stream, key, actor, reason, expected: previous } = input;
  assertText(stream, "stream");
  assertText(key, "key");
  assertDigest(previous, "expected");
  const written = new Map<Digest, Decision>();
  return writing(ctx, store, async (image, lease) => {
    const entry = (await image.decisionsOf(stream)).find(({ digest }) => digest === previous);
    const withdrawn = await loadDecision(image, entry);
    if (!withdrawn) throw conflict("unknown_decision", `Stream "${stream}" has no decision ${previous}.`);
    const { selection, purpose } = withdrawn;
    const request = { stream, key, previous, action: "withdraw", selection, actor, reason, purpose } as const;
    return appendDecision(image, request, written, lease);
  });
}
