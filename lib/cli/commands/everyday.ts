import { Readable } from "node:stream";
import type { Command } from "commander";
import type { Artifact } from "../../client/calls/artifact.ts";
import { count } from "../../kernel/common/count.ts";
import { invalid, notFound } from "../../kernel/errors/errors.ts";
import type { Session } from "../input/session.ts";

interface DeleteFlags {
  readonly prefix?: string;
  readonly cascade?: boolean;
}

function asJson(artifact: Artifact | undefined): object | null {
  if (!artifact) return null;
  const { bytes, text: _text, json: _json, ...info } = artifact;
  return { ...info, base64: bytes.toString("base64") };
}

async function get(session: Session, name: string, ids: readonly string[]): Promise<void> {
  const artifacts = await (await session.store(name)).getMany(ids);
  if (session.json) return session.result(artifacts.map(asJson), () => []);
  const absent = ids[artifacts.indexOf(undefined)];
  if (absent !== undefined) throw notFound("missing_object", `"${absent}" has no value in store ${name}.`);
  await session.bytes(Readable.from(artifacts.flatMap((artifact) => artifact?.bytes ?? [])));
}

async function remove(session: Session, name: string, ids: string[], { prefix, cascade }: DeleteFlags): Promise<void> {
  if (ids.length > 0 === (prefix !== undefined)) throw invalid("invalid_roots", "Give either ids or --prefix.");
  const result = await (await session.store(name)).delete(prefix === undefined ? { ids } : { prefix }, { cascade });
  session.result(result, () =>
    result.deleted === 0
      ? [`Store ${name} has nothing to delete there.`]
      : [
          `Deleted ${count(result.deleted, "revision")} from ${name}. The bytes go with its next cleanup.`,
          `To run that now: forgetgate cleanup ${name}`,
        ],
  );
}

export function everydayCommands(program: Command, session: Session): void {
  program.commandsGroup("Artifacts:");

  program
    .command("get <store> <id...>")
    .description("write the current payload of each id to standard output; for a large one, use read")
    .action((name: string, ids: string[]) => get(session, name, ids));

  program
    .command("delete <store> [id...]")
    .description("delete every revision of some ids, with no approval")
    .option("--prefix <text>", "every id that starts with this")
    .option("--cascade", "also delete what derives from them")
    .action((name: string, ids: string[], flags: DeleteFlags) => remove(session, name, ids, flags));
}
