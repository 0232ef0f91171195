import type { Command } from "commander";
import { collect } from "../../client/calls/pages.ts";
import type { StoreClient } from "../../client/client.ts";
import type { Approver, EndOptions, Request } from "../../client/methods/requests.ts";
import { storeOfRequest } from "../../forget/requests/request-id.ts";
import { offerHits } from "../dialogs/choose-hits.ts";
import { confirmEffect } from "../dialogs/confirm-effect.ts";
import { reasonCodeOption } from "../input/filing.ts";
import { addHitOption } from "../input/search-flags.ts";
import type { Session } from "../input/session.ts";
import { explanationLines, SHOWN } from "../output/explanation-lines.ts";
import { columns, timestamp } from "../output/format.ts";
import { progressOn } from "../output/progress.ts";
import { printOutcome, requestLines } from "../output/request-output.ts";
import { TakenStreams } from "../output/taken-streams.ts";

interface ApproveFlags {
  readonly yes?: boolean;
  readonly includeDamage?: boolean;
  readonly addHit?: string[];
}

const storeOf = (session: Session, id: string): Promise<StoreClient> => session.store(storeOfRequest(id));

function tableOf(requests: readonly Request[]): string[] {
  if (requests.length === 0) return ["No requests."];
  const rows = requests.map(({ id, kind, status, requestedAt }) => [id, kind, status, timestamp(requestedAt)]);
  return columns([["REQUEST", "KIND", "STATUS", "MADE"], ...rows]);
}

async function show(session: Session, id: string, { all }: { all?: boolean }): Promise<void> {
  const store = await storeOf(session, id);
  const request = await store.request(id);
  const hasEffect = request.kind === "forget" && ["awaiting", "held", "blocked"].includes(request.status);
  const limit = all || session.json ? undefined : SHOWN;
  const explanation = hasEffect ? await store.explain(id, { limit }) : undefined;
  session.result({ ...request, explanation }, () => [
    ...(explanation ? [...explanationLines(explanation, limit ?? Infinity), ""] : []),
    ...requestLines(request),
  ]);
}

async function approve(session: Session, id: string, flags: ApproveFlags): Promise<void> {
  const store = await storeOf(session, id);
  if (flags.includeDamage) await store.includeDamage(id);
  const filed = await store.request(id);
  if (filed.search || flags.addHit)
    await offerHits(session, store, await store.waitFor(id), { ...flags, asks: !flags.yes });
  const approver: Approver = flags.yes || ((explanation) => confirmEffect(session, explanation));
  const taken = new TakenStreams(session);
  const request = await store.waitFor(id, { approve: approver, onProgress: progressOn(session), onStreams: taken.add });
  printOutcome(session, request, flags.yes ? taken : undefined);
}

async function end(session: Session, id: string, how: "reject" | "cancel", options: EndOptions): Promise<void> {
  const request = await (await storeOf(session, id))[how](id, options);
  session.result(request, () => requestLines(request));
}

export function requestCommands(program: Command, session: Session): void {
  program.commandsGroup("Forgetting:");

  program
    .command("requests <store>")
    .description("list a store's requests, newest first")
    .action(async (name: string) => {
      const requests = await collect((await session.store(name)).requests());
      session.result(requests, () => tableOf(requests));
    });

  program
    .command("request <request>")
    .description("show a request, and what it would remove")
    .option("--all", `list every item, not only the first ${SHOWN}`)
    .action((id: string, flags: { all?: boolean }) => show(session, id, flags));

  program
    .command("approve <request>")
    .description("approve a request, and wait until it is complete")
    .option("-y, --yes", "approve without asking")
    .option("--include-damage", "first add the damaged objects that block it to its roots")
    .addOption(addHitOption())
    .action((id: string, flags: ApproveFlags) => approve(session, id, flags));

  program
    .command("reject <request>")
    .description("reject a request that awaits approval")
    .addOption(reasonCodeOption())
    .action((id: string, flags: EndOptions) => end(session, id, "reject", flags));

  program
    .command("cancel <request>")
    .description("cancel a request before its point of no return")
    .addOption(reasonCodeOption())
    .action((id: string, flags: EndOptions) => end(session, id, "cancel", flags));

  program
    .command("retry <request>")
    .description("try a held or blocked request again now")
    .action(async (id: string) => {
      const store = await storeOf(session, id);
      printOutcome(session, await store.waitFor(await store.retry(id), { onProgress: progressOn(session) }));
    });
}
