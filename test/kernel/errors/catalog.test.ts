import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { describe, expect, it } from "vitest";
import { ForgetgateError, hasCode } from "../../../lib/index.ts";
import { ERRORS_BY_AREA } from "../../../lib/kernel/errors/catalog/index.ts";
import { ERROR_PAGE, errorPage } from "../../../scripts/error-page.ts";
import { ROOT } from "../../../scripts/node-bundle.ts";

const codes = Object.values(ERRORS_BY_AREA).flatMap(Object.keys);

const sources = ["lib", "lambdas", "workflows", "console"].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .map((name) => [folder, ...name.split(sep)].join("/"))
    .filter((path) => /\.tsx?$/.test(path) && !path.startsWith("lib/kernel/errors/catalog/"))
    .map((path) => ({ path, text: readFileSync(join(ROOT, path), "utf8") })),
);

const matches = (pattern: RegExp) =>
  sources.flatMap(({ path, text }) => Array.from(text.matchAll(pattern), ([, code]) => ({ path, code })));

describe("the list of error codes", () => {
  it("is what docs/errors.md shows, or else run `npm run docs:errors`", () => {
    expect(readFileSync(ERROR_PAGE, "utf8")).toBe(errorPage());
  });

  it("has each code once", () => {
    expect(codes.filter((code, index) => codes.indexOf(code) !== index)).toEqual([]);
  });

  it("has no code that nothing gives", () => {
    const thrown = /\b(?:invalid|notFound|conflict|unauthenticated|forbidden|refused|failed|refusal)\(\s*"(\w+)"/g;
    const assigned = /(?:\bcode: |: ErrorCode = )"(\w+)"/g;
    const constructed = /new ForgetgateError\(\s*"[\w-]+",\s*"(\w+)"/g;
    const given = new Set([thrown, assigned, constructed].flatMap(matches).map(({ code }) => code));

    expect(codes.filter((code) => !given.has(code))).toEqual([]);
  });

  it("is never matched with ===, which the compiler cannot check", () => {
    expect(matches(/\bcode(?:Of\(\w*\))? [!=]== "(\w+)"/g).filter(({ code }) => codes.includes(code))).toEqual([]);
  });

  it("is imported only for its types, so that no bundle carries its text but the console's, which shows remedies", () => {
    const imports = matches(/^(?:import|export) (?!type )[^;]*"([^"]*catalog\/(?!entry)\w+\.ts)";/gm);
    const isOfErrors = ({ path, code }) => posix.join(path, "..", code).startsWith("lib/kernel/errors/catalog/");

    expect(imports.filter(isOfErrors).map(({ path }) => path)).toEqual(["console/parts/remedy.tsx"]);
  });

  it("does not keep a program from making and matching a code of a newer server", () => {
    const error = new ForgetgateError("failed", "from_the_future", "Something new.");

    expect(hasCode(error, "busy", "from_the_future")).toBe(true);
    expect(hasCode(error, "busy")).toBe(false);
  });
});
