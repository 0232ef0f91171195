// Finds what cannot be bundled: fonts, the console, the Lambda handlers and native modules. This code may itself have
// been bundled into an application, so it looks the package up by name and not by a relative path.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { failed } from "../errors/errors.ts";

/** The file that holds this code. A CommonJS bundle has no `import.meta`. */
export function runningFile(): string {
  return import.meta.url ? fileURLToPath(import.meta.url) : __filename;
}

/** The `package.json` of Forgetgate, unless a bundle runs where the package is not installed. */
function manifestFile(): string | undefined {
  try {
    return createRequire(runningFile()).resolve("forgetgate/package.json");
  } catch {
    return undefined;
  }
}

/** A path below the `dist` folder of the installed package. */
export function packagedPath(...parts: string[]): string | undefined {
  const manifest = manifestFile();
  return manifest && join(dirname(manifest), "dist", ...parts);
}

export function packageMissing(purpose: string, cause?: unknown): Error {
  return failed("package_missing", `${purpose} needs files of the forgetgate package, which were not found.`, {
    cause,
    next: `Install forgetgate where ${runningFile()} can find it.`,
  });
}

/** Loads one of the package's native dependencies, in a way that bundlers leave alone. */
export function loadNativeModule(name: string): unknown {
  try {
    return createRequire(manifestFile() ?? runningFile())(name);
  } catch (cause) {
    const missing = (cause as NodeJS.ErrnoException).code === "MODULE_NOT_FOUND";
    throw missing ? packageMissing("Opening a data folder", cause) : cause;
  }
}
