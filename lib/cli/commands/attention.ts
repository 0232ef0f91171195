import type { Command } from "commander";
import type { OutputOf } from "../../app/api/registry.ts";
import { needInWords } from "../../features/attention/vocabulary.ts";
import type { Session } from "../input/session.ts";
import { columns, count, timestamp } from "../output/format.ts";

function attentionLines({ stores, total, unexamined }: OutputOf<"attention">): string[] {
  return [
    ...columns(stores.map(({ store, needs }) => [store, needs.map(needInWords).join("; ")])),
    ...(total > stores.length ? [`and ${count(total - stores.length, "more store")}`] : []),
    ...(unexamined > 0 ? [`Not looked at yet: ${count(unexamined, "store")}. Run this again to go on.`] : []),
    ...(total + unexamined === 0 ? ["No store is known to need attention."] : []),
  ];
}

function upkeepLines({ scrub: { allReadSince, dueAt, last }, deletions }: OutputOf<"upkeep">): string[] {
  const verdict = last?.passed ? "no damage" : "damage";
  return columns([
    ["All read since", timestamp(allReadSince)],
    [
      last?.finished === false ? "Scrub under way" : "Last scrub",
      last ? `${timestamp(last.startedAt)}, found ${verdict}` : "none yet",
    ],
    ["Next scrub due", timestamp(dueAt)],
    ["Deleted, still stored", count(deletions.stored, "record")],
    ...deletions.passes.map(({ id, status }) => ["Deletion pass", `${id}: ${status}`]),
  ]);
}

export function attentionCommands(program: Command, session: Session): void {
  program.commandsGroup("Stores:");

  program
    .command("attention")
    .description("list your stores that need attention, most urgent first")
    .action(async () => {
      const list = await (await session.client()).attention();
      session.result(list, () => attentionLines(list));
    });

  program
    .command("upkeep <store>")
    .description("show how far the scrub has got, and what waits for a deletion pass")
    .action(async (name: string) => {
      const upkeep = await (await session.store(name)).upkeep();
      session.result(upkeep, () => upkeepLines(upkeep));
    });
}
