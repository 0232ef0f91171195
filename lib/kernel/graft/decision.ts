import { sha256 } from "../common/digest.ts";
import type { Inferred } from "../common/inferred.ts";
import { conflict, invalid } from "../errors/errors.ts";
import { canonicalJson, canonicalText } from "./canonical.ts";
import { type DocumentForm, type Fields, fieldsOf, parseDocument } from "./document.ts";
import { assertDigest } from "./reference.ts";
import type * as schemas from "./schemas.ts";
import { assertText } from "./text.ts";

/** A file name has ten digits for it. */
const MAX_SEQUENCE = 9_999_999_999;

export type DecisionRequest = Omit<Decision, "id" | "sequence">;

export type Decision = Inferred<typeof schemas.decision>;

/** What the next record of a stream must agree with. */
export type StreamHead = Pick<Decision, "id" | "action" | "selection" | "purpose">;

interface StoredDecision {
  readonly format: 1;
  readonly sequence: number;
  readonly request: DecisionRequest;
}

function rebuildRequest(request: unknown): DecisionRequest {
  const { stream, key, previous, action, selection, actor, reason, purpose } = fieldsOf(request, "decision request");
  assertText(stream, "stream name");
  assertText(key, "key");
  if (previous !== null) assertDigest(previous, "expected head");
  if (action !== "accept" && action !== "withdraw") {
    throw invalid("invalid_decision", 'The action must be "accept" or "withdraw".');
  }
  assertDigest(selection, "selection");
  assertText(actor, "actor");
  assertText(reason, "reason");
  assertText(purpose, "purpose");
  return { stream, key, previous, action, selection, actor, reason, purpose };
}

function rebuild({ sequence, request }: Fields): StoredDecision {
  if (typeof sequence !== "number" || !Number.isInteger(sequence) || sequence < 1 || sequence > MAX_SEQUENCE) {
    throw invalid("invalid_decision", `The sequence must be a whole number from 1 to ${MAX_SEQUENCE}.`);
  }
  return { format: 1, sequence, request: rebuildRequest(request) };
}

const FORM: DocumentForm<StoredDecision> = { name: "decision", code: "invalid_decision", lenient: false, rebuild };

export function encodeDecision(sequence: number, request: DecisionRequest): Buffer {
  return canonicalJson(rebuild({ sequence, request }));
}

export function parseDecision(bytes: Uint8Array): Decision {
  const { sequence, request } = parseDocument(bytes, FORM);
  return { id: sha256(bytes), sequence, ...request };
}

/** Throws unless a record with this request may directly follow `head`. */
export function assertFollows(
  request: Pick<DecisionRequest, "previous" | "action" | "selection" | "purpose">,
  head: StreamHead | undefined,
): void {
  if (request.previous !== (head?.id ?? null)) {
    const [expected, actual] = [request.previous, head?.id].map((id) => id ?? "no decision");
    throw conflict("head_mismatch", `The decision expects to follow ${expected}, but the stream ends with ${actual}.`);
  }
  if (request.action === "accept") return;
  if (head?.action !== "accept" || head.selection !== request.selection || head.purpose !== request.purpose) {
    throw conflict("bad_withdrawal", "A withdrawal must directly follow an acceptance of its selection and purpose.");
  }
}

/** The existing record if the request is a retry of the head, or undefined if a new record may be written. */
export function decide(
  request: DecisionRequest,
  { head, sameKey }: { readonly head: Decision | undefined; readonly sameKey: Decision | undefined },
): Decision | undefined {
  const wanted = rebuildRequest(request);
  if (!sameKey) {
    assertFollows(wanted, head);
    return undefined;
  }
  if (canonicalText(wanted) !== canonicalText(rebuildRequest(sameKey))) {
    throw conflict("key_reused", "The stream already has a different decision under this key.");
  }
  if (sameKey.id !== head?.id) {
    throw conflict("stale_retry", "This decision was recorded before, and the stream has moved on since.");
  }
  return sameKey;
}
