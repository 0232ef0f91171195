import { createHash } from "node:crypto";
import { refusal } from "./refusal.ts";
import type { ContentNode } from "./revision-graph.ts";
import { assertNamedDigest } from "./stored-object.ts";

export function assertSize(path: string, expected: number, actual: number): void {
  if (actual !== expected)
    throw refusal("size_mismatch", path, `It has ${actual} bytes where ${expected} are expected.`);
}

/** Holds back the last chunk until the whole is verified, so a reader that counts bytes never takes a wrong payload. */
export async function* checkedPayload(
  { digest, size }: ContentNode,
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  const path = `content/${digest}`;
  const hash = createHash("sha256");
  let seen = 0;
  let last: Uint8Array | undefined;
  for await (const chunk of chunks) {
    hash.update(chunk);
    seen += chunk.length;
    if (seen > size) break;
    if (seen < size) yield chunk;
    else last ??= chunk;
  }
  assertSize(path, size, seen);
  assertNamedDigest(path, digest, hash.digest("hex"));
  if (last) yield last;
}
