import type { IntakeReport } from "../../../../lib/client/transfer/intake-report.ts";
import { check, checkSays } from "../../violation.ts";
import type { Fact } from "../model/facts.ts";
import type { Intake } from "../model/intake.ts";
import type { Story } from "../story.ts";
import { receiptsOf } from "./receipts.ts";

/** The dry run and the report name what the model does, and they and the receipt count it. */
export async function checkIntake(story: Story, intake: Intake, reports: Record<"dryRun" | "report", IntakeReport>) {
  const { leftOut, held, lingering, divergedStreams, givenUp, nameless, followsTotalLoss } = intake;
  const added = [...intake.added.filter((fact) => !intake.lost.includes(fact)), ...intake.found];
  const repaired = intake.repaired.filter((fact) => !intake.found.includes(fact));
  const lost = intake.lost.filter(({ state }) => state !== "missing");
  const lists: Record<string, readonly Fact[]> = { added, repaired, leftOut, lost, held };
  const [receipt] = await receiptsOf(story, reports.report.request.id);
  const { world } = story;
  world.count("compared: dry run");
  if (lingering.length > 0) world.count("follow-up requests");
  for (const [what, figures] of Object.entries({ ...reports, receipt: receipt.intake })) {
    checkSays(`the ${what} of a restore or import`, figures, {
      added: added.length,
      repaired: repaired.length,
      forgotten: leftOut.length,
      held: held.length,
      lingering: lingering.length,
      divergedStreams: divergedStreams.length,
      dropped: givenUp,
      // What went with the whole content left no trace, so the store can only give the least that is lost.
      lost: followsTotalLoss ? reports.dryRun.lost : lost.length + nameless,
    });
    check(figures.lost >= lost.length, "Honest", `the ${what} of a restore counts too little as lost`);
  }
  for (const [what, { items }] of Object.entries(reports)) {
    for (const [list, facts] of Object.entries(lists)) {
      // Names are looked up after the run, and a request may have forgotten the item by then.
      const nameOf = ({ key, name }: { key: string; name?: string }) =>
        name ??
        facts.find(
          (fact) => list !== "leftOut" && fact.state !== "live" && world.handles("object", fact.digest) === key,
        )?.name;
      const said = items[list]
        .filter(({ kind }) => kind !== "lost")
        .map(nameOf)
        .sort();
      checkSays(
        `the ${what} of a restore or import`,
        { [list]: said },
        { [list]: facts.map(({ name }) => name).sort() },
      );
    }
  }
}
