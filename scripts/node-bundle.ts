import { fileURLToPath } from "node:url";
import type { BuildOptions } from "esbuild";

export const ROOT: string = fileURLToPath(new URL("..", import.meta.url));

/** What the package's bundle and the Lambdas' have in common. */
export const NODE_BUNDLE: BuildOptions = {
  absWorkingDir: ROOT,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  // Bundled CommonJS packages still call `require` for Node's own modules. An application may bundle this output
  // again as CommonJS, which has `__filename` and no `import.meta`.
  banner: {
    js: 'import{createRequire as __fgRequire}from"node:module";const require=__fgRequire(import.meta.url??__filename);',
  },
  logLevel: "warning",
};
