import { build } from "esbuild";
import { describe, expect, it } from "vitest";
import { ROOT } from "../../scripts/node-bundle.ts";

/** The files and packages that load with an entry point, by imports of the given kinds. */
async function loadedBy(entry: string, kinds: string[]) {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    loader: { ".css": "empty", ".svg": "empty" },
    outdir: "unwritten",
    write: false,
    metafile: true,
  });
  const loaded = new Set([entry]);
  for (const file of loaded) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kinds.includes(kind)) loaded.add(path);
  }
  return [...loaded];
}

describe("types that are inferred from schemas", () => {
  it.each(["lib/index.ts", "lib/cli/main.ts"])("do not make %s load zod when it starts", async (entry) => {
    const loaded = await loadedBy(entry, ["import-statement"]);

    expect(loaded).toContain("lib/kernel/errors/errors.ts");
    expect(loaded).not.toContain("zod");
  });

  it("bring neither zod nor Node's modules into any page of the console", async () => {
    const loaded = await loadedBy("console/main.tsx", ["import-statement", "dynamic-import"]);

    expect(loaded).toContain("lib/forget/requests/status.ts");
    expect(loaded.filter((path) => path === "zod" || path.startsWith("node:"))).toEqual([]);
  });
});
