import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { packagedPath, packageMissing, runningFile } from "../../kernel/common/installed-package.ts";

/**
 * Finds a file of a font or of HarfBuzz. They ship once, in `fonts` beside the Lambda handlers. A checkout that has not
 * built those uses the file in its own package.
 */
export function shippedFile(shipped: string, inPackage: string): string {
  const places = [join(dirname(runningFile()), "fonts", shipped), packagedPath("lambdas", "fonts", shipped)];
  try {
    return places.find((place) => place && existsSync(place)) ?? createRequire(runningFile()).resolve(inPackage);
  } catch (cause) {
    throw packageMissing("Making a PDF", cause);
  }
}
