import type { Command } from "commander";
import type { FreedRequest, HoldTarget } from "../../client/methods/holds.ts";
import { freedInWords, NO_REQUEST_FREED } from "../../features/holds/release-words.ts";
import { failed, invalid } from "../../kernel/errors/errors.ts";
import { repeated } from "../input/arguments.ts";
import type { Session } from "../input/session.ts";
import { columns, timestamp } from "../output/format.ts";

interface TargetFlags {
  readonly subject?: string[];
  readonly id?: string[];
  readonly everything?: boolean;
}

function targetFrom({ subject = [], id = [], everything }: TargetFlags): HoldTarget {
  const [target, ...others]: HoldTarget[] = [
    ...subject.map((who) => ({ subject: who })),
    ...id.map((each) => ({ id: each })),
    ...(everything ? [{ everything }] : []),
  ];
  if (!target || others.length > 0) throw invalid("usage", "A hold takes one --subject, one --id, or --everything.");
  return target;
}

function freedLines(freed: readonly FreedRequest[]): string[] {
  return freed.length > 0 ? columns(freed.map((each) => [each.request, freedInWords(each)])) : [NO_REQUEST_FREED];
}

export function holdCommands(program: Command, session: Session): void {
  program.commandsGroup("People:");
  const hold = program.command("hold").description("place, list and release legal holds");

  hold
    .command("place <store>")
    .description("keep data from being forgotten until the hold is released")
    .option("--subject <who>", "a person, and all that derives from their data", repeated)
    .option("--id <id>", "every revision of an id", repeated)
    .option("--everything", "the whole store")
    .option("--reference <case>", "your own reference for the case")
    .action(async (name: string, flags: TargetFlags & { reference?: string }) => {
      const target = targetFrom(flags);
      const placed = await (await session.store(name)).hold(target, { reference: flags.reference });
      session.result(placed, () => [`Placed ${placed.id} in ${name}.`]);
    });

  hold
    .command("list <store>")
    .description("list the holds in force")
    .option("--subject <who>", "only the holds that were placed on this person")
    .option("--keeping <who>", "every hold that keeps any of this person's data")
    .action(async (name: string, query: { subject?: string; keeping?: string }) => {
      const store = await session.store(name);
      const holds = await store.holds(query);
      const keeping = query.subject === undefined ? holds : await store.holds({ keeping: query.subject });
      if (keeping.length > holds.length) session.note("Other holds keep this person's data. --keeping lists them all.");
      const rows = holds.map(({ id, scope, at, by, target, reference }) => [
        id,
        scope,
        timestamp(at),
        by,
        target ?? "-",
        reference ?? "-",
      ]);
      session.result(holds, () =>
        rows.length > 0 ? columns([["HOLD", "ON", "PLACED", "BY", "TARGET", "CASE"], ...rows]) : ["No holds."],
      );
    });

  hold
    .command("release <store> <hold>")
    .description("release a hold; approved requests that waited for it go on")
    .option("-y, --yes", "release without asking")
    .option("--dry-run", "list the requests that would go on, and release nothing")
    .action(async (name: string, id: string, { yes, dryRun }: { yes?: boolean; dryRun?: boolean }) => {
      const store = await session.store(name);
      if (dryRun) {
        const freed = await store.previewRelease(id);
        return session.result(freed, () => freedLines(freed));
      }
      if (!yes) {
        for (const line of freedLines(await store.previewRelease(id))) session.note(line);
        if (!(await session.confirm("Approved requests will erase what only this hold keeps. Go ahead?"))) {
          throw failed("declined", "The hold stays.");
        }
      }
      const released = await store.releaseHold(id);
      session.result(released, () => [`Released ${id} in ${name}.`]);
    });
}
