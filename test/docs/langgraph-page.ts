import { readFileSync } from "node:fs";

const page = readFileSync(new URL("../../docs/langgraph.md", import.meta.url), "utf8");

/** The page's code blocks, which are one program. */
const program = Array.from(page.matchAll(/^```js\n(.*?)^```$/gms), ([, code]) => code).join("\n");

const withRequire = program.replace(/^import (\{.*\}) from (".*");$/gm, "const $1 = require($2);");

/** By file name. With `require`, LangGraph's classes are other copies than those that the package imports. */
export const LANGGRAPH_PROGRAMS = { "page.mjs": program, "page.cjs": `(async () => {\n${withRequire}})();` };

/** What the page says that it prints. */
export const LANGGRAPH_OUTPUT = Array.from(
  program.matchAll(/^console\.log\(.*\); \/\/ (.*\n)/gm),
  ([, line]) => line,
).join("");
