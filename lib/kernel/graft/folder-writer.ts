import { mkdirSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { Pacer } from "../ports/turns.ts";
import { Certifier, entriesOf } from "./certifier.ts";
import { parseDecision } from "./decision.ts";
import { MARKER, MARKER_NAME } from "./folder-listing.ts";
import { NO_LIMITS } from "./limits.ts";
import { buildManifest, decisionKey, type Manifest } from "./manifest.ts";
import { assertSize, checkedPayload } from "./payload-check.ts";
import { type GraftRecord, payloadSize } from "./record.ts";
import { naming } from "./refusal.ts";
import type { ContentNode } from "./revision-graph.ts";
import { assertHashesTo, parseObject, type StoredObject } from "./stored-object.ts";

export type GraftRecords = AsyncIterable<GraftRecord> | Iterable<GraftRecord>;

export function objectOf({ kind, digest, document, payload }: GraftRecord): StoredObject {
  if (kind === "content") return { kind, key: digest, size: payloadSize(payload) };
  assertHashesTo(`${kind}s/${digest}`, digest, document);
  if (kind !== "decision") return parseObject(`${kind}s`, digest, document);
  const decision = naming(`decisions/${digest}`, () => parseDecision(document));
  const key = decisionKey(decision.stream, decision.sequence, digest);
  return { kind: "decisions", key, size: document.length, document: decision };
}

/** Fills a new folder, certifying as it goes. The caller makes it durable. */
export async function writeObjects(directory: string, records: GraftRecords): Promise<Manifest> {
  const certifier = new Certifier(NO_LIMITS);
  const pacer = new Pacer();
  const directories = new Set<string>();
  const place = (path: string): string => {
    const file = `${directory}/${path}`;
    const parent = dirname(file);
    if (!directories.has(parent)) mkdirSync(parent, { recursive: true });
    directories.add(parent);
    return file;
  };
  const writeContent = async (content: ContentNode, payload: GraftRecord["payload"]): Promise<void> => {
    if (!certifier.add({ kind: "content", key: content.digest, size: content.size })) return;
    const path = `content/${content.digest}`;
    if (!Buffer.isBuffer(payload)) return writeFile(place(path), checkedPayload(content, payload.open()));
    assertSize(path, content.size, payload.length);
    assertHashesTo(path, content.digest, payload);
    writeFileSync(place(path), payload);
  };

  writeFileSync(place(MARKER_NAME), MARKER);
  for await (const record of records) {
    const object = objectOf(record);
    if (object.kind === "content") {
      await writeContent({ digest: object.key, size: object.size }, record.payload);
    } else if (certifier.add(object)) {
      writeFileSync(place(`${object.kind}/${object.key}`), record.document);
    }
    if (object.kind === "revisions") {
      await writeContent({ digest: object.document.payload, size: object.document.size }, record.payload);
    }
    if (pacer.due) await pacer.rest();
  }
  return buildManifest(entriesOf(certifier.finish()));
}
