import { cp } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { FONT_FAMILIES, FONT_FILE_SUFFIX, fontPackage } from "../lib/features/pdf/font-families.ts";

const { resolve } = createRequire(import.meta.url);
const WANTED = ["/files", "/unicode.json", "/LICENSE", FONT_FILE_SUFFIX];

/** Puts the sealed PDF's fonts and their licences where a bundle without `node_modules` finds them. */
export async function copyFonts(outdir: string): Promise<void> {
  // Shaping reads this table from beside its own code.
  const fromFontkit = createRequire(resolve("fontkit"));
  await cp(fromFontkit.resolve("unicode-properties/data.trie"), join(outdir, "data.trie"));
  for (const family of FONT_FAMILIES) {
    const source = dirname(resolve(`${fontPackage(family)}/unicode.json`));
    await cp(source, join(outdir, "fonts", family), {
      recursive: true,
      filter: (path) => path === source || WANTED.some((ending) => path.replaceAll("\\", "/").endsWith(ending)),
    });
  }
}
