import { execFileSync } from "node:child_process";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { ROOT } from "./node-bundle.ts";

const ENTRIES = ["lib/index.d.ts", "lib/client-entry.d.ts", "lib/adapters/cdk/index.d.ts", "lib/langgraph/index.d.ts"];

/** Bundled libraries whose types the public ones are built from, with the file that declares each. */
const LIBRARY_TYPES: Readonly<Record<string, string>> = { zod: "zod/index.d.cts", jose: "jose/dist/types/index.d.ts" };
/** What the user of a type has anyway. */
const INSTALLED = /^(node:|@langchain\/|aws-cdk-lib|constructs$)/;
const PACKAGE_IMPORT = /(?<=^(?:import|export) .* from |\bimport\()"([^."][^"]*)"/gm;

function tsc(...options: string[]): string {
  const compiler = join(ROOT, "node_modules", "typescript", "bin", "tsc");
  try {
    return execFileSync(process.execPath, [compiler, ...options], { cwd: ROOT, encoding: "utf8" });
  } catch (error) {
    throw new Error(`The compiler failed.\n${(error as { stdout: string }).stdout}`);
  }
}

const pathBetween = (folder: string, file: string): string => relative(folder, file).split(sep).join("/");

/** Where a file that the compiler read belongs in the package, if it does. */
function placeOf(file: string, emitted: string): string | undefined {
  const own = pathBetween(emitted, file);
  if (!own.startsWith("..")) return own;
  const library = pathBetween(join(ROOT, "node_modules"), file);
  return Object.keys(LIBRARY_TYPES).some((name) => library.startsWith(`${name}/`)) ? `vendor/${library}` : undefined;
}

function importCopies(text: string, place: string): string {
  return text.replace(PACKAGE_IMPORT, (specifier, name: string) => {
    if (INSTALLED.test(name)) return specifier;
    if (!LIBRARY_TYPES[name]) throw new Error(`${place} is part of the public types, and users lack ${specifier}.`);
    const copy = `vendor/${LIBRARY_TYPES[name]}`.replace(/\.d\.(c?)ts$/, ".$1js");
    return JSON.stringify(`./${pathBetween(dirname(place), copy)}`);
  });
}

/** Writes the declarations that the entries reach, with copies of the libraries' own, which are not installed. */
export async function emitDeclarations(outdir: string): Promise<void> {
  const emitted = join(ROOT, ".cache", "declarations");
  for (const folder of [outdir, emitted]) await rm(folder, { recursive: true, force: true });
  tsc("--project", "tsconfig.build.json", "--outDir", emitted);
  const entries = ENTRIES.map((entry) => join(emitted, entry));
  const reached = tsc("--ignoreConfig", "--listFilesOnly", "--module", "nodenext", ...entries);
  for (const file of reached.trim().split(/\r?\n/)) {
    const place = placeOf(file, emitted);
    if (!place) continue;
    const text = await readFile(file, "utf8");
    await mkdir(dirname(join(outdir, place)), { recursive: true });
    await writeFile(join(outdir, place), place.startsWith("vendor/") ? text : importCopies(text, place));
  }
}
