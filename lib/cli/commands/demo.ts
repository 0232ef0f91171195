import type { Command } from "commander";
import { wholeNumber } from "../input/arguments.ts";
import type { Session } from "../input/session.ts";
import { stopSignal } from "../input/stop-signal.ts";

async function tellDemo(session: Session): Promise<void> {
  const { runDemo } = await import("../demo/story.ts");
  const steps: { title: string; lines: readonly string[] }[] = [];
  await runDemo((title, lines) => steps.push({ title, lines }));
  session.result({ steps }, () =>
    steps.flatMap(({ title, lines }) => [title, "", ...lines.map((line) => line && `   ${line}`), ""]),
  );
}

async function serveSamples(session: Session, port: number): Promise<void> {
  const { serveDemo } = await import("../demo/serve-demo.ts");
  const stopped = stopSignal();
  session.note("Making sample data");
  const server = await serveDemo({ port });
  try {
    const [signIn, requester, approver, auditor] = await Promise.all(
      (["owner", "requester", "approver", "auditor"] as const).map(
        async (role) => `${server.url}/#token=${await server.tokenOf(role)}`,
      ),
    );
    session.result({ url: server.url, signIn, requester, approver, auditor }, () => [
      `Serving sample data at ${server.url}. It is removed when you stop this.`,
      ...(server.servesConsole ? [] : ["The console is not built. Run `npm run build` first."]),
      "",
      `Sign in as the owner: ${signIn}`,
      "",
      `Or, in tabs of their own, as a requester: ${requester}`,
      "",
      `as an approver: ${approver}`,
      "",
      `and as an auditor: ${auditor}`,
    ]);
    await stopped;
  } finally {
    await server.close();
  }
}

export function demoCommands(program: Command, session: Session): void {
  program
    .command("demo")
    .description("run a whole Forget on sample data, in a temporary folder")
    .option("--serve", "serve the console on sample data instead")
    .option("--port <number>", "with --serve: the port (default: any free one)", wholeNumber)
    .action(({ serve, port = 0 }: { serve?: boolean; port?: number }) =>
      serve ? serveSamples(session, port) : tellDemo(session),
    );
}
