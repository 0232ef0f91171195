// Part of `npm run lint`. Biome sees circles of files but not of folders, so this checks those, type imports included.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { importsOf, layerFaults, PRODUCT_FOLDERS } from "./layer-rules.ts";
import { ROOT } from "./node-bundle.ts";

const files = PRODUCT_FOLDERS.flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => posix.join(folder, ...name.split(sep))),
);
const faults = layerFaults(files.flatMap((file) => importsOf(file, readFileSync(join(ROOT, file), "utf8"))));
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
