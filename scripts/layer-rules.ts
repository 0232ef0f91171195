import { posix } from "node:path";
import { parseSync, Visitor } from "vite";
import { groupBy } from "../lib/kernel/common/collections.ts";

/** The folders that are checked. They may import no other folder, such as `test/`. */
export const PRODUCT_FOLDERS: readonly string[] = ["lib", "lambdas", "workflows"];

/** The groups of `lib/`. Each may import only those before it. */
export const LAYERS: readonly string[] = [
  "kernel",
  "storage",
  "store",
  "forget",
  "features",
  "app",
  "adapters",
  "client",
  "cli",
];

/** Folders of `lib/` that use Forgetgate as an application does. They import only `PUBLIC_CLIENT`, and no layer imports them. */
export const INTEGRATIONS: readonly string[] = ["lib/langgraph"];
export const PUBLIC_CLIENT = "lib/client-entry.ts";

/** One import, as two paths from the root of the repository. */
export interface Import {
  readonly from: string;
  readonly to: string;
}

/** The file's relative imports, in every form: static, re-exported, dynamic, and `import("…")` in a type. */
export function importsOf(file: string, code: string): Import[] {
  const imports: Import[] = [];
  const note = ({ source }: { source: object | null }): void => {
    if (source && "value" in source && typeof source.value === "string" && source.value.startsWith(".")) {
      imports.push({ from: file, to: posix.join(posix.dirname(file), source.value) });
    }
  };
  new Visitor({
    ImportDeclaration: note,
    ExportNamedDeclaration: note,
    ExportAllDeclaration: note,
    ImportExpression: note,
    TSImportType: note,
  }).visit(parseSync(file, code).program);
  return imports;
}

/** An import as it looks from the deepest folder that holds both files. */
interface Crossing extends Import {
  readonly parent: string;
  /** A subfolder of `parent`, or `parent` itself for the files that lie directly in it. */
  readonly source: string;
  readonly target: string;
}

function crossingOf({ from, to }: Import): Crossing {
  const [fromParts = [], toParts = []] = [from, to].map((file) => file.split("/").slice(0, -1));
  let depth = 0;
  while (depth < fromParts.length && fromParts[depth] === toParts[depth]) depth++;
  const folder = (parts: string[], length: number): string => posix.join(".", ...parts.slice(0, length));
  return {
    from,
    to,
    parent: folder(fromParts, depth),
    source: folder(fromParts, depth + 1),
    target: folder(toParts, depth + 1),
  };
}

function breaksOrder({ parent, source, target, to }: Crossing): boolean {
  if (parent === ".") return target !== parent && !PRODUCT_FOLDERS.includes(target);
  if (INTEGRATIONS.includes(source) && parent === "lib") return to !== PUBLIC_CLIENT;
  if (parent !== "lib" || source === parent) return false;
  const [own = -1, imported = -1] = [source, target].map((folder) => LAYERS.indexOf(posix.basename(folder)));
  return own < 0 || imported < 0 || imported > own;
}

/** The crossings whose target leads back to their source. */
function inCircles(crossings: readonly Crossing[]): Crossing[] {
  const bySource = groupBy(crossings, ({ source }) => source);
  return crossings.filter(({ source, target }) => {
    const reached = new Set([target]);
    for (const folder of reached) for (const next of bySource.get(folder) ?? []) reached.add(next.target);
    return reached.has(source);
  });
}

/** One line for each import that goes against the layers, and for each pair of folders in a circle. */
export function layerFaults(imports: readonly Import[]): string[] {
  const crossings = imports.map(crossingOf).filter(({ source, target }) => source !== target);
  const upward = crossings.filter(breaksOrder).map(({ from, to, source }) => {
    const allowed = INTEGRATIONS.includes(source) ? "the public client" : "in an earlier layer";
    return `${from} imports ${to}, which is not ${allowed}.`;
  });
  const pairs = groupBy(
    crossings.filter((crossing) => !breaksOrder(crossing)),
    ({ source, target }) => `${source} ${target}`,
  );
  const examples = [...pairs.values()].flatMap((pair) => pair.slice(0, 1));
  const circular = [...groupBy(examples, ({ parent }) => parent).values()]
    .flatMap(inCircles)
    .map(({ source, target, from, to }) => `${source} and ${target} are in a circle: ${from} imports ${to}.`);
  return [...upward, ...circular];
}
