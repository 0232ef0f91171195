import { execFileSync } from "node:child_process";
import { chmod, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build, type Plugin } from "esbuild";
import { bundleLambdas } from "./bundle-lambdas.ts";
import { NODE_BUNDLE, ROOT } from "./node-bundle.ts";

/** What local commands load. Bundled, these are a few files in place of many hundreds. */
const BUNDLED =
  /^(commander|zod|email-addresses|libphonenumber-js|jose|dynalite|p-map|lru-cache|aws-local-stepfunctions|@aws-sdk\/client-dynamodb)/;
const NATIVE = /^classic-level$/;

/** Other packages stay in `node_modules`, where they find their own data files and binaries. */
const externals: Plugin = {
  name: "externals",
  setup(builder) {
    builder.onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) => {
      const ours = kind !== "entry-point" && !importer.slice(ROOT.length).includes("node_modules");
      return NATIVE.test(path) || (ours && !BUNDLED.test(path)) ? { path, external: true } : undefined;
    });
  },
};

/**
 * Leaves out what would slow a start and never runs: zod's translations, commander's support for external
 * subcommands, and the interpreter's Lambda client and validator.
 */
const unusedParts: Plugin = {
  name: "unused-parts",
  setup(builder) {
    builder.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      /node_modules[\\/]commander[\\/]/.test(importer) ? { path, namespace: "unused" } : undefined,
    );
    builder.onResolve({ filter: /^(@aws-sdk\/|asl-validator$)/ }, ({ path, importer }) =>
      /node_modules[\\/]aws-local-stepfunctions[\\/]/.test(importer) ? { path, namespace: "unused" } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
    builder.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

/** Builds the CLI, the client and the construct. Each `import()` becomes a chunk, so a command loads only what it uses. */
export async function bundle(outdir: string): Promise<void> {
  await rm(join(outdir, "chunks"), { recursive: true, force: true });
  await build({
    ...NODE_BUNDLE,
    entryPoints: { forgetgate: "bin/forgetgate.ts", index: "lib/index.ts", cdk: "lib/adapters/cdk/index.ts" },
    outdir,
    chunkNames: "chunks/[name]-[hash]",
    minify: true,
    plugins: [unusedParts, externals],
  });
  await chmod(join(outdir, "forgetgate.js"), 0o755);
}

async function emitDeclarations(outdir: string): Promise<void> {
  await rm(outdir, { recursive: true, force: true });
  const compiler = join(ROOT, "node_modules", "typescript", "bin", "tsc");
  const options = ["--project", "tsconfig.build.json", "--outDir", outdir];
  execFileSync(process.execPath, [compiler, ...options], { cwd: ROOT, stdio: "inherit" });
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
