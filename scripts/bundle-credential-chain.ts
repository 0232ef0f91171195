import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build, type Metafile } from "esbuild";
import { NODE_BUNDLE, ROOT } from "./node-bundle.ts";

export const CREDENTIAL_CHAIN = "@aws-sdk/credential-provider-node";

/**
 * Writes an ESM copy of the AWS SDK's credential chain, under its own name, to a `node_modules` in `folder`. Code in the
 * folder imports it by that name, so an application's bundler takes the copy in, unless `@aws-sdk/*` is external.
 *
 * The SDK cannot simply be a dependency. Bundlers pick its CommonJS files, whose `require` calls fail in an ESM bundle.
 */
export async function bundleCredentialChain(folder: string): Promise<Metafile> {
  const source = join(ROOT, "node_modules", CREDENTIAL_CHAIN);
  const outdir = join(folder, "node_modules", CREDENTIAL_CHAIN);
  const { name, version, license, module } = JSON.parse(await readFile(join(source, "package.json"), "utf8"));
  const { metafile } = await build({
    ...NODE_BUNDLE,
    entryPoints: { index: join(source, module) },
    outdir,
    minify: true,
    metafile: true,
  });
  const manifest = { name, version, license, type: "module", main: "./index.js" };
  await writeFile(join(outdir, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  return metafile;
}
