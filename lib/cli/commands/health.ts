import type { Command } from "commander";
import type { CheckOptions, CheckReport, Diagnosis } from "../../client/methods/health.ts";
import { denial, type Finding } from "../../features/health/finding.ts";
import { KNOWN_LOSS_REMEDY } from "../../storage/catalog/stubs.ts";
import type { Session } from "../input/session.ts";
import { EXIT_CODES } from "../output/exit-codes.ts";
import { columns, count, timestamp } from "../output/format.ts";

const SHOWN = 50;

const findingLines = ({ severity, code, message, next }: Finding): string[] => [
  `  ${severity} (${code}): ${message}`,
  ...(next ? [`  Next: ${next}`] : []),
];

const firstOf = (total: number): string => (total > SHOWN ? `. The first ${SHOWN}` : "");

function verdictLines(report: CheckReport, { deep, backup }: CheckOptions): string[] {
  const { store, intact, objects, damaged, damage, lost, remedy } = report;
  const subject = backup ? `Backup ${backup} of ${store}` : store;
  if (intact) {
    const depth = deep ? "Every byte was read." : "Only the structure was checked: --deep reads every byte.";
    return [`${subject} ${lost > 0 ? "has no new damage" : "is intact"}: ${count(objects, "object")}. ${depth}`];
  }
  return [
    `${subject} has ${count(damaged, "damaged item")}${firstOf(damaged)}:`,
    ...columns(damage.slice(0, SHOWN).map(({ fault, kind, name, key = "" }) => [fault, kind, name, key])),
    `Next: ${remedy}`,
  ];
}

function lossLines({ lost, losses }: CheckReport): string[] {
  if (lost === 0) return [];
  return [
    `${count(lost, "record")} known to be lost${firstOf(lost)}:`,
    ...columns(losses.slice(0, SHOWN).map(({ kind, name, digest = "" }) => [kind, name, digest])),
    `Next: ${KNOWN_LOSS_REMEDY}`,
  ];
}

function checkLines(report: CheckReport, options: CheckOptions): string[] {
  const { findings, deadCopies } = report;
  return [
    ...verdictLines(report, options),
    ...lossLines(report),
    ...(findings.length > 0 ? ["Its backups and requests:", ...findings.flatMap(findingLines)] : []),
    ...(deadCopies > 0 ? [`Dead copies that are being disposed of: ${deadCopies}.`] : []),
  ];
}

function setExitCode(findings: readonly Finding[]): void {
  if (findings.some(({ severity }) => severity !== "notice")) process.exitCode = EXIT_CODES.failed;
  if (findings.some(({ severity }) => severity === "denied")) process.exitCode = EXIT_CODES.refused;
}

interface Checkup {
  /** What keeps even the stores from being listed. */
  readonly findings: readonly Finding[];
  readonly stores: readonly Diagnosis[];
}

async function examine(session: Session, name: string | undefined): Promise<Checkup> {
  const stores: Diagnosis[] = [];
  try {
    const client = await session.client();
    for (const each of name === undefined ? await client.stores() : [name])
      stores.push(await client.store(each).doctor());
    return { findings: [], stores };
  } catch (error) {
    return { findings: [denial(error)], stores };
  }
}

function checkupLines({ findings, stores }: Checkup): string[] {
  if (findings.length + stores.length === 0) return ["No stores."];
  return [
    ...(findings.length > 0 ? ["No store can be opened.", ...findings.flatMap(findingLines)] : []),
    ...stores.flatMap(({ store, generation, findings }) => [
      generation === undefined ? `${store}: access is denied.` : `${store}: the gate admits generation ${generation}.`,
      ...findings.flatMap(findingLines),
    ]),
  ];
}

export function healthCommands(program: Command, session: Session): void {
  program.commandsGroup("Backups and recovery:");

  program
    .command("check <store>")
    .description("verify a store's structure, or every byte")
    .option("--deep", "read and hash every byte")
    .option("--backup <id>", "check a managed backup, or latest, in place of the live image")
    .action(async (name: string, flags: CheckOptions) => {
      const onProgress = (read: number, objects: number): void =>
        session.note(`Read ${read.toLocaleString("en")} of ${count(objects, "object")}`);
      const report = await (await session.store(name)).check({ ...flags, onProgress });
      setExitCode(report.findings);
      if (!report.intact) process.exitCode = EXIT_CODES.failed;
      session.result(report, () => checkLines(report, flags));
    });

  program
    .command("scrub <store>")
    .description("read every byte of a store and its backups, as the schedule does; run it again to resume")
    .action(async (name: string) => {
      const store = await session.store(name);
      const report = await store.scrub({ onProgress: (bytes) => session.note(`Read ${count(bytes, "byte")}`) });
      const { findings } = report.passed ? { findings: [] } : await store.doctor();
      if (!report.passed) process.exitCode = EXIT_CODES.failed;
      session.result({ ...report, findings }, () =>
        report.passed
          ? [
              `All that is packed in ${name} and its backups is sound, and has been read since ${timestamp(report.allReadSince)}.`,
            ]
          : [`The scrub of ${name} found damage.`, ...findings.flatMap(findingLines)],
      );
    });

  program
    .command("doctor [store]")
    .description("say why access is denied or what needs attention, and what to run")
    .action(async (name: string | undefined) => {
      const checkup = await examine(session, name);
      setExitCode([checkup, ...checkup.stores].flatMap(({ findings }) => findings));
      session.result(checkup, () => checkupLines(checkup));
    });
}
