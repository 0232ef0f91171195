import { join } from "node:path";
import type { Plugin } from "esbuild";
import { ROOT } from "./node-bundle.ts";

export const ERRORS_FILE = "lib/kernel/errors/errors.ts";

/** The package's only dependencies, each with the names that are imported from it. */
const NATIVE_MODULES: Readonly<Record<string, readonly string[]>> = {
  "classic-level": ["ClassicLevel"],
  "fs-native-extensions": ["tryLock"],
};

/** A plain import would be followed by an application's bundler, which would part the code from its binary. */
export const nativeModules: Plugin = {
  name: "native-modules",
  setup(builder) {
    const filter = new RegExp(`^(${Object.keys(NATIVE_MODULES).join("|")})$`);
    builder.onResolve({ filter }, ({ path }) => ({ path, namespace: "native" }));
    builder.onLoad({ filter: /./, namespace: "native" }, ({ path }) => ({
      resolveDir: ROOT,
      contents: `import { loadNativeModule } from "./lib/kernel/common/installed-package.ts";
        export const { ${NATIVE_MODULES[path]?.join(", ")} } = loadNativeModule("${path}");`,
    }));
  },
};

/** Text shaping reads a table from beside its own code. Its version for browsers has the table inside. */
export const inlineShapingTable: Plugin = {
  name: "inline-shaping-table",
  setup(builder) {
    builder.onResolve({ filter: /^#binary-trie$/ }, ({ resolveDir }) =>
      builder.resolve("unicode-properties/data.trie", { resolveDir, kind: "require-resolve" }).then(({ path }) => ({
        path: join(path, "..", "binaryTrie.browser.js"),
      })),
    );
  },
};

/**
 * Leaves out what would slow a start and never runs: zod's translations, commander's support for external
 * subcommands, and the interpreter's Lambda client and validator.
 */
export const unusedParts: Plugin = {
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

/**
 * For the client's bundle. Errors come from the main bundle, so that `hasCode` and `instanceof` of either entry know
 * those of the other. A file of `lib/` stays only if something in it is used: importing a constant brings no engine.
 */
export const clientOnly: Plugin = {
  name: "client-only",
  setup(builder) {
    builder.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir, kind }) => {
      if (kind === "entry-point") return undefined;
      const file = join(resolveDir, path);
      return file === join(ROOT, ERRORS_FILE)
        ? { path: "../errors.js", external: true, sideEffects: false }
        : { path: file, sideEffects: false };
    });
    // Only the server describes its schemas, as JSON Schema or by their bounds.
    builder.onLoad({ filter: /zod[\\/]v4[\\/]core[\\/]json-schema-processors\.js$/ }, () => ({
      contents: "module.exports = {};",
    }));
  },
};

/** For an integration, which lies beside the client's bundle and uses that. */
export const onPublicClient: Plugin = {
  name: "on-public-client",
  setup(builder) {
    builder.onResolve({ filter: /\/client-entry\.ts$/ }, () => ({ path: "./client/index.js", external: true }));
  },
};
