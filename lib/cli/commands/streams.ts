import type { Command } from "commander";
import { collect } from "../../client/calls/pages.ts";
import type { Decision, Recalled } from "../../client/methods/streams.ts";
import { type NamedRevision, revisions } from "../input/arguments.ts";
import type { Session } from "../input/session.ts";
import { columns, count, idAtRevision } from "../output/format.ts";

interface DecisionFlags {
  readonly key: string;
  readonly actor: string;
  readonly reason: string;
}

interface AcceptFlags extends DecisionFlags {
  readonly root?: NamedRevision[];
  readonly selection?: string;
  readonly expected?: string;
  readonly purpose: string;
}

function withDecisionFlags(command: Command): Command {
  return command
    .requiredOption("--key <text>", "repeating a decision with the same key writes nothing")
    .requiredOption("--actor <text>", "who decided")
    .requiredOption("--reason <text>", "why");
}

function decisionLines(decisions: readonly Decision[]): string[] {
  if (decisions.length === 0) return ["No decisions."];
  const rows = decisions.map(({ stream, sequence, action, purpose, id }) => [stream, sequence, action, purpose, id]);
  return columns([["STREAM", "NUMBER", "ACTION", "PURPOSE", "DECISION"], ...rows]);
}

function printRecalled(session: Session, recalled: Recalled): void {
  if (recalled.status !== "accepted") {
    session.result(recalled, () => [recalled.status === "missing" ? "The stream has no decisions." : "Withdrawn."]);
    return;
  }
  const artifacts = recalled.artifacts.map(({ bytes, ...info }) => ({ ...info, base64: bytes.toString("base64") }));
  session.result({ ...recalled, artifacts }, () => [
    `Accepted in decision ${recalled.decision.id}:`,
    ...artifacts.map(({ reference }) => `  ${idAtRevision(reference)}`),
  ]);
}

export function streamCommands(program: Command, session: Session): void {
  program.commandsGroup("Selections and streams:");

  program
    .command("select")
    .description("record some roots with all that they depend on")
    .argument("<store>")
    .argument("<id@digest...>", "the roots", revisions)
    .action(async (name: string, roots: NamedRevision[]) => {
      const selection = await (await session.store(name)).select(roots);
      session.result(selection, () => [`Selection ${selection.id}: ${count(selection.artifacts.length, "revision")}`]);
    });

  withDecisionFlags(program.command("accept <store> <stream>"))
    .description("accept some roots, or a selection, for a purpose")
    .option("--root <id@digest>", "a root; repeat it for more", revisions)
    .option("--selection <digest>", "an existing selection, in place of roots")
    .option("--expected <digest>", "the stream's head; leave it out for a new stream")
    .requiredOption("--purpose <text>", "what it may be used for")
    .action(async (name: string, stream: string, { root: roots, expected, ...rest }: AcceptFlags) => {
      const decision = await (await session.store(name)).accept(stream, { ...rest, roots, expected: expected ?? null });
      session.result(decision, () => decisionLines([decision]));
    });

  withDecisionFlags(program.command("withdraw <store> <stream>"))
    .description("withdraw the acceptance at a stream's head")
    .requiredOption("--expected <digest>", "the stream's head")
    .action(async (name: string, stream: string, flags: DecisionFlags & { expected: string }) => {
      const decision = await (await session.store(name)).withdraw(stream, flags);
      session.result(decision, () => decisionLines([decision]));
    });

  program
    .command("recall <store> <stream>")
    .description("show what a stream has accepted")
    .requiredOption("--purpose <text>", "what it will be used for")
    .requiredOption("--eligible", "your ruling that this use is allowed")
    .action(async (name: string, stream: string, use: { purpose: string; eligible: boolean }) => {
      printRecalled(session, await (await session.store(name)).recall(stream, use));
    });

  program
    .command("history <store> <stream>")
    .description("list a stream's decisions, oldest first")
    .action(async (name: string, stream: string) => {
      const decisions = await (await session.store(name)).history(stream);
      session.result(decisions, () => decisionLines(decisions));
    });

  program
    .command("streams <store>")
    .description("list the head of each stream")
    .option("--prefix <text>", "only streams that start with this")
    .action(async (name: string, query: { prefix?: string }) => {
      const heads = await collect((await session.store(name)).streams(query));
      session.result(heads, () => decisionLines(heads));
    });
}
