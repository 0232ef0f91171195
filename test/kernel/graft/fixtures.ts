import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { type DecisionRequest, encodeDecision } from "../../../lib/kernel/graft/decision.ts";
import { type GraftRecord, NO_BYTES } from "../../../lib/kernel/graft/record.ts";
import type { Reference } from "../../../lib/kernel/graft/reference.ts";
import { encodeRevision } from "../../../lib/kernel/graft/revision.ts";
import { encodeSelection } from "../../../lib/kernel/graft/selection.ts";

export function put(directory: string, path: string, bytes: string | Uint8Array) {
  mkdirSync(dirname(join(directory, path)), { recursive: true });
  writeFileSync(join(directory, path), bytes);
}

/** The digest of each file below a folder, locks aside. */
export function filesIn(directory: string) {
  const paths = readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((path) => !path.includes("locks/") && statSync(join(directory, path)).isFile())
    .sort();
  return Object.fromEntries(paths.map((path) => [path, sha256(readFileSync(join(directory, path)))]));
}

export async function collect<Item>(items: AsyncIterable<Item>) {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export function refusedWith(code: string, text = "") {
  return { name: "ForgetgateError", code, message: expect.stringContaining(text) };
}

export const errorWith = (code: string, text = "") => expect.objectContaining(refusedWith(code, text));

function record(kind: GraftRecord["kind"], document: Buffer, payload = NO_BYTES): GraftRecord {
  return { kind, digest: sha256(kind === "content" ? payload : document), document, payload };
}

export function revision(id: string, content: string | Buffer, dependencies: Reference[] = []) {
  const payload = Buffer.from(content);
  const fields = { id, payload: sha256(payload), size: payload.length, mediaType: "text/plain", dependencies };
  const saved = record("revision", encodeRevision(fields), payload);
  return { ...saved, id, revision: saved.digest };
}

export const selection = (roots: Reference[], artifacts: Reference[]) =>
  record("selection", encodeSelection({ roots, artifacts }));

export function request(changes: Partial<DecisionRequest> = {}): DecisionRequest {
  const text = { stream: "reviews", key: "k1", actor: "reviewer-1", reason: "Looks </right>", purpose: "research" };
  return { ...text, previous: null, action: "accept", selection: sha256("selection"), ...changes };
}

export const decision = (sequence: number, changes: Partial<DecisionRequest>) =>
  record("decision", encodeDecision(sequence, request(changes)));

/** A small store with every kind of object, shared content and an empty payload. */
export function sample() {
  const note = revision("note </Ö>", "a private note");
  const copy = revision("copy", "a private note");
  const report = revision("report", "", [note, copy]);
  const chosen = selection([report], [report, note, copy]);
  const accepted = decision(1, { selection: chosen.digest });
  const withdrawn = decision(2, { selection: chosen.digest, key: "k2", action: "withdraw", previous: accepted.digest });
  const orphan = record("content", NO_BYTES, Buffer.from("left behind"));
  const records = [note, copy, report, chosen, accepted, withdrawn, orphan];
  return { note, copy, report, chosen, accepted, withdrawn, orphan, records };
}
