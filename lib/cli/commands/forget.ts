import type { Command } from "commander";
import type { StoreClient } from "../../client/client.ts";
import type { Explanation, ForgetOptions, Request, Roots } from "../../client/methods/requests.ts";
import { failed } from "../../kernel/errors/errors.ts";
import { searchFirst } from "../dialogs/choose-hits.ts";
import { confirmEffect } from "../dialogs/confirm-effect.ts";
import { type FilingFlags, filingFrom, withFilingFlags } from "../input/filing.ts";
import { type RootFlags, rootsFrom, withRootFlags } from "../input/roots.ts";
import { type SearchFlags, withSearchFlags } from "../input/search-flags.ts";
import type { Session } from "../input/session.ts";
import { type VerifyFlag, verifyOption } from "../input/verify-flag.ts";
import { explanationLines, removesNothing, SHOWN } from "../output/explanation-lines.ts";
import { progressOn } from "../output/progress.ts";
import { printCleanup, printOutcome, requestLines } from "../output/request-output.ts";
import { TakenStreams } from "../output/taken-streams.ts";

interface ForgetFlags extends RootFlags, FilingFlags, VerifyFlag, SearchFlags {
  readonly yes?: boolean;
  readonly requestOnly?: boolean;
}

/** No request exists until the person has said yes, so a no leaves nothing behind. */
async function askAndForget(
  session: Session,
  store: StoreClient,
  roots: Roots,
  filing: ForgetOptions,
): Promise<Request> {
  const shown = await store.preview(roots, { limit: SHOWN });
  const isMoot = removesNothing(shown.counts) && shown.counts.held === 0;
  if (!isMoot && !(await confirmEffect(session, shown))) throw failed("declined", "Nothing was forgotten.");
  const approve = async (now: Explanation): Promise<boolean> =>
    (!isMoot && now.effect === shown.effect) || confirmEffect(session, now);
  return store.forget(roots, { ...filing, approve, onProgress: progressOn(session) });
}

async function forget(session: Session, name: string, flags: ForgetFlags): Promise<void> {
  const named = await rootsFrom(flags);
  const store = await session.store(name);
  const { roots, found } = await searchFirst(session, store, named, {
    ...flags,
    asks: !flags.yes && !flags.requestOnly,
  });
  const filing = { ...filingFrom(flags), verify: flags.verify, search: found?.id };
  if (flags.requestOnly) {
    const request = await store.forget(roots, filing);
    session.result(request, () => requestLines(request));
  } else if (flags.yes) {
    const taken = new TakenStreams(session);
    const watching = { onProgress: progressOn(session), onStreams: taken.add };
    printOutcome(session, await store.forget(roots, { ...filing, ...watching, approve: true }), taken);
  } else {
    printOutcome(session, await askAndForget(session, store, roots, filing));
  }
}

export function forgetCommands(program: Command, session: Session): void {
  program.commandsGroup("Forgetting:");

  withSearchFlags(withRootFlags(program.command("preview <store>")))
    .description("show what a Forget would remove, why, and what would stay")
    .option("--all", `list every item, not only the first ${SHOWN}`)
    .action(async (name: string, flags: RootFlags & SearchFlags & { all?: boolean }) => {
      const named = await rootsFrom(flags);
      const store = await session.store(name);
      const { roots, found } = await searchFirst(session, store, named, { ...flags, asks: false });
      const limit = flags.all || session.json ? undefined : SHOWN;
      const explanation = await store.preview(roots, { limit });
      session.result({ ...explanation, found }, () => explanationLines(explanation, limit ?? Infinity));
    });

  withFilingFlags(withSearchFlags(withRootFlags(program.command("forget <store>"))))
    .description("remove the roots and all that derives from them, for good")
    .option("-y, --yes", "approve without asking")
    .option("--request-only", "make the request and leave it for an approver")
    .addOption(verifyOption())
    .action((name: string, flags: ForgetFlags) => forget(session, name, flags));

  program
    .command("cleanup <store>")
    .description("remove the bytes of deleted items, drop orphans and pack recent writes; references stay valid")
    .addOption(verifyOption())
    .action(async (name: string, { verify }: VerifyFlag) => {
      const store = await session.store(name);
      const cleanup = await store.cleanup({ verify, onProgress: progressOn(session) });
      printCleanup(session, cleanup, cleanup.deletionPass ? await store.request(cleanup.deletionPass) : undefined);
    });
}
