import { existsSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { copyFonts } from "./copy-fonts.ts";
import { NODE_BUNDLE, ROOT } from "./node-bundle.ts";
import { writeLicenses } from "./write-licenses.ts";

/**
 * Writes `<name>.mjs` for each file in `lambdas/`, with the code that they share in chunks, and returns the folder.
 * The console goes in too if it has been built.
 */
export async function bundleLambdas(outdir: string = join(ROOT, "dist/lambdas")): Promise<string> {
  await rm(outdir, { recursive: true, force: true });
  const { metafile } = await build({
    ...NODE_BUNDLE,
    entryPoints: ["lambdas/*.ts"],
    outdir,
    metafile: true,
    outExtension: { ".js": ".mjs" },
    // Names stay, because errors are told apart by them.
    minifyWhitespace: true,
    minifySyntax: true,
    keepNames: true,
  });
  await writeLicenses(outdir, [metafile]);
  await copyFonts(outdir);
  const consoleFiles = join(ROOT, "dist/console");
  if (existsSync(consoleFiles)) await cp(consoleFiles, join(outdir, "console"), { recursive: true });
  return outdir;
}
