import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type LocalServer, type ServeOptions, serve } from "../../adapters/local/serve.ts";
import { connect } from "../../client/connect.ts";
import { issueLocalToken } from "../../kernel/access/local-tokens.ts";
import { DAY, DAY_SECONDS } from "../../kernel/common/time.ts";
import { systemClock } from "../../kernel/ports/system.ts";
import { playSampleHistory } from "./sample-history.ts";

const GRANTS = {
  owner: ["*:owner"],
  requester: ["*:request", "*:read"],
  approver: ["*:approve"],
  auditor: ["*:audit"],
};

export type SampleRole = keyof typeof GRANTS;

export interface DemoServer extends LocalServer {
  tokenOf(role: SampleRole): Promise<string>;
}

/** Serves sample data from a temporary folder, which `close` removes. */
export async function serveDemo(options: Pick<ServeOptions, "port" | "consoleDirectory"> = {}): Promise<DemoServer> {
  const dir = await mkdtemp(join(tmpdir(), "forgetgate-demo-"));
  let daysAgo = 365;
  const clock = { ...systemClock, now: (): number => systemClock.now() - daysAgo * DAY };
  let server: LocalServer | undefined;
  const close = async (): Promise<void> => {
    await server?.close();
    await rm(dir, { recursive: true, force: true });
  };
  try {
    // With no environment, a setting for real data cannot send the samples to S3.
    server = await serve(dir, { ...options, clock, env: {} });
    const { url, runtime } = server;
    const tokenOf = (role: SampleRole): Promise<string> =>
      issueLocalToken(runtime.ctx, { subject: role, grants: GRANTS[role], seconds: DAY_SECONDS });
    await playSampleHistory({
      owner: await connect(url, { token: () => tokenOf("owner") }),
      requester: await connect(url, { token: () => tokenOf("requester") }),
      approver: await connect(url, { token: () => tokenOf("approver") }),
      goTo(days) {
        daysAgo = days;
      },
    });
    return { ...server, tokenOf, close };
  } catch (error) {
    await close();
    throw error;
  }
}
