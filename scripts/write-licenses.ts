import { readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Metafile } from "esbuild";
import { ROOT } from "./node-bundle.ts";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice|copyright)/i;

/** The packages of which some code is in the output. */
function bundledFolders(metafiles: readonly Metafile[]): Set<string> {
  return new Set(
    metafiles
      .flatMap(({ outputs }) => Object.values(outputs))
      .flatMap(({ inputs }) => Object.entries(inputs))
      .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
      .flatMap(([file]) => PACKAGE_FOLDER.exec(file)?.[0] ?? []),
  );
}

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(ROOT, folder, file), "utf8").trim();
  const { name, version, license: stated, author } = JSON.parse(read("package.json"));
  const license: string | undefined = stated?.type ?? stated;
  const texts = readdirSync(join(ROOT, folder), { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => read(entry.name));
  if (texts.length === 0) {
    if (!license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
    const by = author ? ` Its author is ${author.name ?? author}.` : "";
    texts.push(`The package names its licence as ${license}, and includes no text of it.${by}`);
  }
  return `## ${name} ${version}${license ? ` (${license})` : ""}\n\n${texts.join("\n\n")}\n`;
}

/** Bundled libraries are not installed, so their notices have to travel with the bundle. */
export async function writeLicenses(outdir: string, metafiles: readonly Metafile[]): Promise<void> {
  const notices = [...new Set([...bundledFolders(metafiles)].map(noticeOf))].sort();
  await writeFile(join(outdir, "licenses.md"), ["# Licences of the bundled libraries\n", ...notices].join("\n"));
}
