// Part of `npm run lint`. Biome sees circles of files but not of folders, so this checks those, type imports included.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { parseSync } from "vite";
import { type Import, layerFaults } from "./layer-rules.ts";
import { ROOT } from "./node-bundle.ts";

function importsOf(file: string): Import[] {
  const code = readFileSync(join(ROOT, file), "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, code).module;
  const specifiers = [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap(({ moduleRequest }) => moduleRequest?.value ?? [])),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => code.slice(start + 1, end - 1)),
  ];
  return specifiers
    .filter((specifier) => specifier.startsWith("."))
    .map((specifier) => ({ from: file, to: posix.join(posix.dirname(file), specifier) }));
}

const files = ["lib", "lambdas", "workflows"].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => posix.join(folder, ...name.split(sep))),
);
const faults = layerFaults(files.flatMap(importsOf));
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
