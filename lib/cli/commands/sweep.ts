import type { Command } from "commander";
import type { Request } from "../../client/methods/requests.ts";
import type { StoreSweep } from "../../client/methods/retention.ts";
import type { Session } from "../input/session.ts";
import { EXIT_CODES } from "../output/exit-codes.ts";
import { outlookLines } from "../output/retention-lines.ts";

type Followed = Omit<StoreSweep, "requests"> & { readonly requests: readonly Request[] };

const isStopped = ({ status, blocker }: Request): boolean => status === "failed" || (status !== "held" && !!blocker);

function sweepLines({ store, outlook, requests, error }: Followed): string[] {
  if (error) return [`${store}: failed (${error}). Run forgetgate sweep ${store} to see why.`];
  const [summary = "No period is set.", ...items] = outlook ? outlookLines(outlook) : [];
  const requestLine = ({ id, status, blocker }: Request): string =>
    `  Request ${id}: ${status}${blocker ? ` (${blocker.code})` : ""}`;
  return [`${store}: ${summary}`, ...items, ...requests.map(requestLine)];
}

async function sweep(session: Session, name: string | undefined, { dryRun }: { dryRun?: boolean }): Promise<void> {
  const client = await session.client();
  const swept = name === undefined ? await client.sweep({ dryRun }) : [await client.store(name).sweep({ dryRun })];
  const followed: Followed[] = [];
  for (const each of swept) {
    const store = client.store(each.store);
    followed.push({ ...each, requests: await Promise.all(each.requests.map((id) => store.waitFor(id))) });
  }
  if (followed.some(({ error, requests }) => error || requests.some(isStopped))) process.exitCode = EXIT_CODES.failed;
  session.result(followed, () => [
    ...(followed.length > 0 ? followed.flatMap(sweepLines) : ["Nothing is due."]),
    ...(dryRun ? ["This was a dry run: nothing was changed."] : []),
  ]);
}

export function sweepCommands(program: Command, session: Session): void {
  program.commandsGroup("Retention:");
  program
    .command("sweep [store]")
    .description("remove what is due, in one store or in all")
    .option("--dry-run", "only show what is due")
    .action((name: string | undefined, flags: { dryRun?: boolean }) => sweep(session, name, flags));
}
