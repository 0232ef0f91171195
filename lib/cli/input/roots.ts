import type { Command } from "commander";
import type { Roots } from "../../client/methods/requests.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { instant, type NamedRevision, repeated, revisions } from "./arguments.ts";
import type { RootsFile } from "./roots-file.ts";

export interface RootFlags {
  readonly from?: string[];
  readonly revision?: NamedRevision[];
  readonly id?: string[];
  readonly prefix?: string[];
  readonly stream?: string[];
  readonly subject?: string[];
  readonly savedFrom?: number;
  readonly savedBefore?: number;
  readonly everything?: boolean;
}

export function withRootFlags(command: Command): Command {
  return command
    .option("--from <file>", 'JSON: {"forget": [{id, revision}], "forget_streams": [name]}', repeated)
    .option("--revision <id@digest>", "one revision; repeat it for more", revisions)
    .option("--id <id>", "every revision of an id; repeat it for more", repeated)
    .option("--prefix <text>", "every id that starts with this; repeat it for more", repeated)
    .option("--stream <name>", "a stream; repeat it for more", repeated)
    .option("--subject <who>", "a person, by any identifier; repeat it for more", repeated)
    .option("--saved-from <time>", "revisions saved at or after this", instant)
    .option("--saved-before <time>", "revisions saved before this", instant)
    .option("--everything", "the whole store");
}

/** The union of the roots in files and in flags. */
export async function rootsFrom(flags: RootFlags): Promise<Roots> {
  const {
    from = [],
    revision = [],
    id: ids,
    prefix: prefixes,
    stream = [],
    subject: subjects,
    savedFrom,
    savedBefore,
    everything,
  } = flags;
  const saved = (savedFrom ?? savedBefore) === undefined ? undefined : { from: savedFrom, before: savedBefore };
  if (from.length + revision.length + stream.length === 0 && !ids && !prefixes && !subjects && !saved && !everything) {
    throw invalid("usage", "Nothing was named.", {
      next: "Give --from FILE, --revision, --id, --prefix, --stream, --subject or --everything.",
    });
  }
  const { readRootsFile } = await import("./roots-file.ts");
  const files: RootsFile[] = await Promise.all(from.map(readRootsFile));
  return {
    revisions: [...files.flatMap((file) => file.forget ?? []), ...revision],
    streams: [...files.flatMap((file) => file.forget_streams ?? []), ...stream],
    ids,
    prefixes,
    subjects,
    saved,
    everything,
  };
}
