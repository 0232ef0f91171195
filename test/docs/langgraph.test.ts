import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { DIST } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { LANGGRAPH_OUTPUT, LANGGRAPH_PROGRAMS } from "./langgraph-page.ts";

it.each(Object.entries(LANGGRAPH_PROGRAMS))("the LangGraph page's code prints what it shows, as %s", (file, text) => {
  // A program inside a package imports it by its name. This one lies in the checkout, and finds LangGraph there.
  const folder = join(dirname(DIST), "langgraph-package");
  const { name, type, exports } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  cpSync(DIST, join(folder, "dist"), { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name, type, exports }));
  writeFileSync(join(folder, file), text);

  const output = execFileSync(process.execPath, [join(folder, file)], { cwd: scratchFolder(), encoding: "utf8" });

  expect(output).toBe(LANGGRAPH_OUTPUT);
  expect(output).toContain("said/004");
});
