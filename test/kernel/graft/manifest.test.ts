import { expect, it } from "vitest";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { buildManifest, decisionKey, MANIFEST_FORMAT } from "../../../lib/kernel/graft/manifest.ts";

it("orders a manifest by kind and whole key, and names it by its canonical JSON", () => {
  const digests = Array.from({ length: 50 }, (_, n) => (n % 2 ? "abcdef" : "") + sha256(`${n}`)).map((text) =>
    text.slice(0, 64),
  );
  const entries = digests.flatMap((digest, size) => [
    { kind: "selections", key: digest, size, digest },
    { kind: "decisions", key: decisionKey("stream", 50 - size, digest), size, digest },
    { kind: "content", key: digest, size, digest },
  ]);
  const objects = entries.toSorted((a, b) => (a.kind + a.key < b.kind + b.key ? -1 : 1));

  expect(buildManifest([...entries, entries[2]])).toEqual({
    format: MANIFEST_FORMAT,
    id: sha256(JSON.stringify({ format: MANIFEST_FORMAT, objects })),
    objects,
  });
});
