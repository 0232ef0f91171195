import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import type { Release } from "../../client/methods/releases.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { repeated } from "../input/arguments.ts";
import { readWhole } from "../input/files.ts";
import type { Session } from "../input/session.ts";
import { idAtRevision } from "../output/format.ts";

interface PartFlags {
  readonly bindings: string;
  readonly vocabulary: string;
  readonly context: string;
  readonly dictionary: string[];
  readonly export: string[];
}

async function saveRelease(session: Session, name: string, flags: PartFlags): Promise<void> {
  if (flags.dictionary.length !== flags.export.length)
    throw invalid("usage", "Give one --export for each --dictionary.");
  const parts = {
    bindings: await readWhole(flags.bindings),
    vocabulary: await readWhole(flags.vocabulary),
    context: await readWhole(flags.context),
    dictionaries: await Promise.all(
      flags.dictionary.map(async (source, index) => ({
        source: await readWhole(source),
        export: await readWhole(flags.export[index] as string),
      })),
    ),
  };
  const saved = await (await session.store(name)).saveRelease(parts);
  session.result(saved, () => [`Saved ${idAtRevision(saved.root)} as selection ${saved.selection}`]);
}

async function writeRelease(release: Release, dir: string): Promise<string[]> {
  const files = new Map([
    ["bindings.json", release.bindings],
    ["vocabulary.json", release.vocabulary],
    ["context.md", release.context],
  ]);
  for (const [index, dictionary] of release.dictionaries.entries()) {
    files.set(`dictionary-${index + 1}.yaml`, dictionary.source).set(`export-${index + 1}.json`, dictionary.export);
  }
  await mkdir(dir).catch((cause: Error) => {
    throw invalid("bad_destination", `${dir} must be a new folder: ${cause.message}`, { cause });
  });
  for (const [file, bytes] of files) await writeFile(join(dir, file), bytes);
  return [...files.keys()].map((file) => join(dir, file));
}

export function releaseCommands(program: Command, session: Session): void {
  program.commandsGroup("Artifacts:");
  const release = program.command("release").description("store and read Graft vocabulary releases");

  release
    .command("save <store>")
    .description("store a release that Graft has authored")
    .requiredOption("--bindings <file>", "the graft-bindings/1 file")
    .requiredOption("--vocabulary <file>", "the graft-vocabulary/1 file")
    .requiredOption("--context <file>", "the generated Markdown")
    .requiredOption("--dictionary <file>", "each dictionary's source, in the order of the bindings", repeated)
    .requiredOption("--export <file>", "each dictionary's export, in the same order", repeated)
    .action((name: string, flags: PartFlags) => saveRelease(session, name, flags));

  release
    .command("read <store> <selection> <dir>")
    .description("verify a release and write its parts to a new folder")
    .action(async (name: string, selection: string, dir: string) => {
      const read = await (await session.store(name)).readRelease(selection);
      const files = await writeRelease(read, dir);
      session.result({ root: read.root, files }, () => files);
    });
}
