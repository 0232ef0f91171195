import { mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";

export type Simulation = typeof import("./simulate.ts");

/** Takes one safeguard out of the product's source, in the bundle only. */
export interface Mutation {
  readonly file: string;
  readonly find: string;
  readonly replace: string;
}

const ROOT = fileURLToPath(new URL("../../", import.meta.url));

/** The source that the product gets in place of each module that would leave the process, or take real time. */
const STAND_INS: Record<string, string> = {
  "node:fs": 'module.exports = require("memfs").fs;',
  "node:fs/promises": 'module.exports = require("./test/simulation/stand-ins/files.cjs");',
  "node:timers/promises": "export const setImmediate = async () => {}; export const setTimeout = undefined;",
  "lib/features/outside/purge-call.ts": 'export * from "./test/simulation/stand-ins/purge-call.ts";',
  "lib/features/pdf/render.ts": 'export * from "./test/simulation/stand-ins/render.ts";',
};

const standingIn: Plugin = {
  name: "stand-ins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:|\.ts$/ }, ({ path, importer, resolveDir }) => {
      const name = path.startsWith("node:") ? path : relative(ROOT, join(resolveDir, path));
      return importer.startsWith(join(ROOT, "lib")) && STAND_INS[name] ? { path: name, namespace: "stand-in" } : null;
    });
    bundler.onLoad({ filter: /./, namespace: "stand-in" }, ({ path }) => ({
      contents: STAND_INS[path],
      resolveDir: ROOT,
    }));
  },
};

function mutating({ file, find, replace }: Mutation): Plugin {
  let isApplied = false;
  return {
    name: "mutate",
    setup(bundler) {
      bundler.onLoad({ filter: /\.ts$/, namespace: "file" }, async ({ path }) => {
        if (path !== join(ROOT, file)) return undefined;
        const parts = (await readFile(path, "utf8")).split(find);
        isApplied = parts.length === 2;
        return { contents: parts.join(replace), loader: "ts" };
      });
      bundler.onEnd(() => (isApplied ? {} : { errors: [{ text: `${file} must hold this exactly once: ${find}` }] }));
    },
  };
}

/** The product and the simulation as one bundle, with virtual timers, and with no lazy import left to take real time. */
export async function loadSimulation(mutation?: Mutation): Promise<Simulation> {
  await mkdir(join(ROOT, ".cache"), { recursive: true });
  const folder = await mkdtemp(join(ROOT, ".cache", "simulation-"));
  const outfile = join(folder, "simulation.cjs");
  try {
    await build({
      entryPoints: [join(ROOT, "test/simulation/simulate.ts")],
      inject: [join(ROOT, "test/simulation/world/timers.ts")],
      plugins: [standingIn, ...(mutation ? [mutating(mutation)] : [])],
      outfile,
      bundle: true,
      // These use no timers, and all bundles can share one copy.
      external: ["zod", "fast-check"],
      platform: "node",
      format: "cjs",
      logLevel: "silent",
    });
    return createRequire(pathToFileURL(outfile))(outfile);
  } finally {
    await rm(folder, { recursive: true });
  }
}
