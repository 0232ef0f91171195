import { existsSync } from "node:fs";
import { cp, readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { FONT_FAMILIES, fontPackage, sliceFile } from "../lib/features/pdf/font-families.ts";

const { resolve } = createRequire(import.meta.url);
const HARFBUZZ_FILES = ["LICENSE", "dist/index.mjs", "dist/harfbuzz.js", "dist/harfbuzz.wasm"];

async function copyFiles(from: string, to: string, files: readonly string[]): Promise<void> {
  await Promise.all(files.map((file) => cp(join(from, file), join(to, file))));
}

/** Puts the sealed PDF's fonts, HarfBuzz and their licences where a bundle without `node_modules` finds them. */
export async function copyFonts(outdir: string): Promise<void> {
  // Shaping reads this table from beside its own code.
  const fromFontkit = createRequire(resolve("fontkit"));
  await cp(fromFontkit.resolve("unicode-properties/data.trie"), join(outdir, "data.trie"));
  await copyFiles(join(resolve("harfbuzzjs"), "..", ".."), join(outdir, "fonts", "harfbuzz"), HARFBUZZ_FILES);
  // Without this, Node would read `harfbuzz.js` as CommonJS.
  await writeFile(join(outdir, "fonts", "harfbuzz", "package.json"), JSON.stringify({ type: "module" }));
  for (const family of FONT_FAMILIES) {
    const index = resolve(`${fontPackage(family)}/unicode.json`);
    const slices = Object.keys(JSON.parse(await readFile(index, "utf8")));
    const files = slices.flatMap((slice) => sliceFile(family, slice) ?? []);
    await copyFiles(dirname(index), join(outdir, "fonts", family), ["unicode.json", ...files]);
    // A few older packages lack the text of the licence, which is the same for every Noto font.
    const own = join(dirname(index), "LICENSE");
    const license = existsSync(own) ? own : resolve(`${fontPackage("noto-sans")}/LICENSE`);
    await cp(license, join(outdir, "fonts", family, "LICENSE"));
  }
}
