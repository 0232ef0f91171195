import { chmod, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { bundleCredentialChain, CREDENTIAL_CHAIN } from "./bundle-credential-chain.ts";
import { bundleLambdas } from "./bundle-lambdas.ts";
import {
  clientOnly,
  ERRORS_FILE,
  inlineShapingTable,
  nativeModules,
  onPublicClient,
  unusedParts,
} from "./bundle-plugins.ts";
import { emitDeclarations } from "./emit-declarations.ts";
import { NODE_BUNDLE, ROOT } from "./node-bundle.ts";
import { writeLicenses } from "./write-licenses.ts";

/**
 * Builds the CLI and the package's entries, with every library inside but the native ones, the CDK and LangGraph.
 * Each `import()` becomes a chunk, so a command loads only what it uses.
 */
export async function bundle(outdir: string): Promise<void> {
  for (const folder of ["chunks", "client"]) await rm(join(outdir, folder), { recursive: true, force: true });
  const main = await build({
    ...NODE_BUNDLE,
    entryPoints: {
      forgetgate: "bin/forgetgate.ts",
      index: "lib/index.ts",
      cdk: "lib/adapters/cdk/index.ts",
      errors: ERRORS_FILE,
    },
    outdir,
    chunkNames: "chunks/[name]-[hash]",
    external: ["aws-cdk-lib", "constructs"],
    minify: true,
    metafile: true,
    plugins: [unusedParts, nativeModules, inlineShapingTable],
  });
  // Built apart, since a chunk shared with the engine would hold what only the engine uses.
  const client = await build({
    ...NODE_BUNDLE,
    entryPoints: { index: "lib/client-entry.ts" },
    outdir: join(outdir, "client"),
    external: [CREDENTIAL_CHAIN],
    minify: true,
    metafile: true,
    plugins: [unusedParts, clientOnly],
  });
  const langGraph = await build({
    ...NODE_BUNDLE,
    entryPoints: { langgraph: "lib/langgraph/index.ts" },
    outdir,
    external: ["@langchain/*"],
    metafile: true,
    plugins: [onPublicClient],
  });
  const credentialChain = await bundleCredentialChain(join(outdir, "client"));
  await writeLicenses(outdir, [main.metafile, client.metafile, langGraph.metafile, credentialChain]);
  await chmod(join(outdir, "forgetgate.js"), 0o755);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  // `--local` builds only what local mode runs.
  const { values } = parseArgs({ options: { local: { type: "boolean" } } });
  await bundle(join(ROOT, "dist"));
  await (await import("./build-console.ts")).buildConsole(join(ROOT, "dist", "console"));
  if (!values.local) {
    await bundleLambdas();
    await emitDeclarations(join(ROOT, "dist", "types"));
  }
}
