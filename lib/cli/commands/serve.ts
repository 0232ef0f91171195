import type { Command } from "commander";
import { HOUR_SECONDS } from "../../kernel/common/time.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { repeated, wholeNumber } from "../input/arguments.ts";
import type { Session } from "../input/session.ts";
import { stopSignal } from "../input/stop-signal.ts";

const DEFAULT_PORT = 7411;

async function serveUntilStopped(session: Session, port: number): Promise<void> {
  const { home, url } = session.options();
  if (url) throw invalid("usage", "serve works on a data folder, so it cannot take --url or FORGETGATE_URL.");
  const { serve } = await import("../../adapters/local/serve.ts");
  const server = await serve(home, {
    port,
    onWait: () => session.noteWaiting(),
    log: (event, fields) => session.note(JSON.stringify({ event, ...fields })),
  });
  const stopped = stopSignal();
  try {
    // A fragment never leaves the browser, so the token reaches no log.
    const signIn = `${server.url}/#token=${await server.ownerToken()}`;
    session.result({ url: server.url, signIn }, () => [
      `Serving ${server.runtime.dir} at ${server.url}`,
      `Sign in: ${signIn}`,
      ...(server.servesConsole ? [] : ["The console is not built. The link's token works on the API."]),
    ]);
    await stopped;
    session.note("Stopping once running work has ended");
  } finally {
    await server.close();
  }
}

export function serveCommands(program: Command, session: Session): void {
  program.commandsGroup("Access:");

  program
    .command("serve")
    .description("serve the data folder's API, console and schedule on loopback")
    .option("--port <number>", "the port, or 0 for any free one", wholeNumber, DEFAULT_PORT)
    .action(({ port }: { port: number }) => serveUntilStopped(session, port));

  program
    .command("token")
    .description("sign a token for the data folder")
    .option("--role <store:role>", "a role to grant; repeat it for more (default: *:owner)", repeated)
    .option("--subject <name>", "who holds it; the same name is the same principal", "owner")
    .option("--hours <number>", "how long it lasts", wholeNumber, 12)
    .action(async ({ role = ["*:owner"], subject, hours }: { role?: string[]; subject: string; hours: number }) => {
      const token = await (await session.client()).issueToken({ subject, grants: role, seconds: hours * HOUR_SECONDS });
      session.result({ token }, () => [token]);
    });

  program
    .command("whoami")
    .description("show your principal id and roles")
    .action(async () => {
      const caller = await (await session.client()).whoami();
      session.result(caller, () => [caller.principal, ...caller.grants.map(({ store, role }) => `  ${store}:${role}`)]);
    });
}
