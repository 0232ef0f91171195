import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PAGES = [".", "docs"].flatMap((folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name)),
);
const SOURCE_PATH =
  /(?<![\w./-])(?:\.ci|bench|bin|console|docs|examples|lambdas|lib|scripts|test|workflows)\/[\w./-]*/g;
/** Files and folders that a page tells the reader to create. */
const TO_CREATE = /AREA|home-NEW/;

const read = (page: string) => readFileSync(join(ROOT, page), "utf8");
const withoutCodeBlocks = (text: string) => text.replace(/^```.*?^```/gms, "");

/** The anchors that GitHub gives to headings. A repeated heading gets a number. */
function anchorsOf(text: string): string[] {
  const slugs = [...withoutCodeBlocks(text).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function brokenLinks(page: string, text: string): string[] {
  const links = [...withoutCodeBlocks(text).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link]) => link);
  return links.filter((link) => {
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(read(target)).includes(anchor));
  });
}

function missingPaths(text: string): string[] {
  const paths = (text.match(SOURCE_PATH) ?? []).map((path) => path.replace(/\.$/, ""));
  return paths.filter((path) => !TO_CREATE.test(path) && !existsSync(join(ROOT, path)));
}

/** Checks each phrase of the form "`name` in `path.ts`". */
function misplacedNames(text: string): string[] {
  const declares = (path: string, name: string) =>
    existsSync(join(ROOT, path)) && new RegExp(`(function|const|class|interface|type) ${name}\\b`).test(read(path));
  return [...text.matchAll(/`(\w+)`\s+in\s+`(lib\/\S+\.ts)`/g)]
    .filter(([, name, path]) => !declares(path, name))
    .map(([, name]) => name);
}

describe.each(PAGES)("%s", (page) => {
  it("links only to files and headings that exist", () => {
    expect(brokenLinks(page, read(page))).toEqual([]);
  });

  it("names only paths that the repository has", () => {
    expect(missingPaths(read(page))).toEqual([]);
  });

  it("places each name in a file that declares it", () => {
    expect(misplacedNames(read(page))).toEqual([]);
  });
});

it("a missing file, heading, path or name is noticed", () => {
  const text = "[a](absent.md) [b](concepts.md#absent) [c](#absent) [d](#words) `lib/absent.ts` `lib/index.ts`";

  expect(brokenLinks("docs/concepts.md", text)).toEqual(["absent.md", "concepts.md#absent", "#absent"]);
  expect(missingPaths(text)).toEqual(["lib/absent.ts"]);
  expect(misplacedNames("`absent` in `lib/app/hooks.ts`, `HOOKS` in `lib/app/hooks.ts`")).toEqual(["absent"]);
});

it("the README links to every page of the manual", () => {
  const readme = read("README.md");

  expect(PAGES.filter((page) => page.startsWith("docs") && !readme.includes(page))).toEqual([]);
});
