import type { Command } from "commander";
import { collect } from "../../client/calls/pages.ts";
import type { Reference } from "../../client/calls/reference.ts";
import type { Lineage } from "../../client/methods/lineage.ts";
import type { CountOptions, ListOptions } from "../../client/methods/reading.ts";
import { count } from "../../kernel/common/count.ts";
import { gather } from "../../kernel/common/gather.ts";
import { invalid, notFound, refused } from "../../kernel/errors/errors.ts";
import type { Condition } from "../input/arguments.ts";
import { condition, type NamedRevision, repeated, revisions, wholeNumber } from "../input/arguments.ts";
import { payloadFrom } from "../input/files.ts";
import type { Session } from "../input/session.ts";
import { columns, idAtRevision, marked, timestamp } from "../output/format.ts";
import { reportingPasses, withProgress } from "../output/progress.ts";

interface SaveFlags {
  readonly mediaType?: string;
  readonly dependsOn?: NamedRevision[];
  readonly about?: string[];
  readonly peopleFrom?: NamedRevision[];
  readonly ifLatest?: Condition;
  readonly evenIfForgotten?: boolean;
}

interface ReadFlags {
  readonly revision?: string;
  readonly generation?: number;
  readonly rebind?: boolean;
}

const MAX_JSON_PAYLOAD_BYTES = 64 * 2 ** 20;

async function latestOf(session: Session, store: string, id: string): Promise<Reference> {
  const { latest, forgotten, reason = "" } = await (await session.client()).call("latest", { store, id });
  if (latest) return latest;
  throw forgotten ? refused("forgotten", reason) : notFound("missing_object", reason);
}

async function read(session: Session, name: string, id: string, flags: ReadFlags): Promise<void> {
  const store = await session.store(name);
  const revision = flags.revision ?? (await latestOf(session, name, id)).revision;
  // With no generation there is no old reference to refuse, so the read is of whatever is current.
  const rebind = flags.rebind || flags.generation === undefined;
  const { body, ...info } = await store.open(
    { store: name, generation: flags.generation ?? 1, id, revision },
    { rebind },
  );
  if (!session.json) return session.bytes(withProgress(session, "Reading", info.size, body));
  if (info.size > MAX_JSON_PAYLOAD_BYTES) {
    for await (const _ of body) break;
    throw invalid("payload_too_large", "The payload is too large for JSON. Read it without --json.");
  }
  session.result({ ...info, base64: (await gather(body)).toString("base64") }, () => []);
}

function relativeLines(title: string, { count, items }: Lineage["sources"]): string[] {
  return [
    `${title}: ${count}${count > items.length ? `, of which the nearest ${items.length} follow` : ""}`,
    ...items.map((item) => `  ${idAtRevision(item)}${item.direct ? "" : " (indirectly)"}`),
  ];
}

export function artifactCommands(program: Command, session: Session): void {
  program.commandsGroup("Artifacts:");

  program
    .command("save <store> <id> <file>")
    .description("save a file, or - for standard input; creates a store that is new")
    .option("--media-type <type>", "default: application/octet-stream")
    .option("--depends-on <id@digest>", "a revision that this was made from; repeat it for more", revisions)
    .option("--about <who>", "a person whom it is about; repeat it for more", repeated)
    .option("--people-from <id@digest>", "a revision whose people it is about too; repeat it for more", revisions)
    .option(
      "--if-latest <digest>",
      'only if this is the latest revision, or with "none" if the id has no value',
      condition,
    )
    .option("--even-if-forgotten", "save content that a Forget has removed, as a new revision")
    .action(async (name: string, id: string, file: string, { dependsOn, ifLatest, ...flags }: SaveFlags) => {
      const content = reportingPasses(session, await payloadFrom(file));
      const only = ifLatest && { ifLatest: ifLatest === "none" ? null : { id, ...ifLatest } };
      const saved = await (await session.store(name)).save(id, content, { ...flags, dependencies: dependsOn, ...only });
      session.result(saved, () => [`Saved ${idAtRevision(saved)} in ${name}, generation ${saved.generation}`]);
    });

  program
    .command("read <store> <id>")
    .description("write a payload to standard output")
    .option("--revision <digest>", "default: the one saved last")
    .option("--generation <number>", "the reference's generation; a retired one is refused", wholeNumber)
    .option("--rebind", "accept a retired generation if the revision survived")
    .action((name: string, id: string, flags: ReadFlags) => read(session, name, id, flags));

  program
    .command("list <store>")
    .description("list revisions by id, oldest first")
    .option("--id <id>", "only this id")
    .option("--prefix <text>", "only ids that start with this")
    .option("--contains <text>", "only ids that hold this, in any case")
    .option("--latest", "only each id's current revision")
    .option("--reverse", "by descending id, newest first")
    .option("--limit <number>", "at most this many", wholeNumber)
    .action(async (name: string, query: ListOptions) => {
      const items = await collect((await session.store(name)).list(query));
      const rows = items.map((item) => [timestamp(item.savedAt), item.size, marked(item)]);
      session.result(items, () =>
        rows.length > 0 ? columns([["SAVED", "BYTES", "REVISION"], ...rows]) : ["No revisions."],
      );
    });

  program
    .command("count <store>")
    .description("count ids and revisions, and the deleted revisions that are still stored")
    .option("--prefix <text>", "only ids that start with this")
    .option("--contains <text>", "only ids that hold this, in any case")
    .action(async (name: string, query: CountOptions) => {
      const total = await (await session.store(name)).count(query);
      session.result(total, () => [
        `${count(total.revisions, "revision")} of ${count(total.ids, "id")}.`,
        ...(total.deleted ? [`Deleted, and still stored: ${count(total.deleted, "revision")}.`] : []),
      ]);
    });

  program
    .command("lineage <store> <id>")
    .description("show what a revision was made from, and what was made from it")
    .option("--revision <digest>", "default: the one saved last")
    .action(async (name: string, id: string, flags: { revision?: string }) => {
      const store = await session.store(name);
      const revision = flags.revision ?? (await latestOf(session, name, id)).revision;
      const lineage = await store.lineage({ store: name, generation: 1, id, revision });
      session.result(lineage, () => [
        ...relativeLines("Made from", lineage.sources),
        ...relativeLines("Derived from it", lineage.derived),
      ]);
    });

  program
    .command("latest <store> <id>")
    .description("show the revision of an id that was saved last")
    .action(async (name: string, id: string) => {
      const latest = await latestOf(session, name, id);
      session.result(latest, () => [idAtRevision(latest)]);
    });
}
