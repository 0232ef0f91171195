import { tidyRecentStores } from "../../features/health/dead-copies.ts";
import { resumeOpenRequests } from "../../forget/control/resume.ts";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { systemClock } from "../../kernel/ports/system.ts";
import { type Home, type HomeOptions, homeDir, tryOpenHome } from "./home.ts";
import { LocalWorkflow, type LocalWorkflowOptions } from "./local-workflow.ts";
import { TransientWorkflow } from "./runtime-workflow.ts";
import { findServer, type ServerAddress, withdrawServer } from "./serve-address.ts";
import { startUpkeep } from "./upkeep.ts";

export interface LocalOptions extends HomeOptions, LocalWorkflowOptions {
  /** Called once, if another process owns the folder. */
  readonly onWait?: () => void;
  /** For an owner that is no server. It can exit while requests await approval, even if it never calls `close`. */
  readonly transient?: boolean;
}

/** The whole product, running in this process on a data folder that it owns. */
export interface LocalRuntime {
  /** An absolute path. */
  readonly dir: string;
  readonly ctx: Context;
  /** Resolves when every request has ended or waits for a decision. */
  idle(): Promise<void>;
  /** Lets running work end, then gives the folder up. */
  close(): Promise<void>;
}

const POLL_MILLISECONDS = 25;

async function start(home: Home, options: LocalOptions): Promise<LocalRuntime> {
  const create = (): LocalWorkflow => new LocalWorkflow(() => ctx, options);
  const workflow = options.transient ? new TransientWorkflow(create) : create();
  const ctx: Context = { ...home.ports, workflow };
  await withdrawServer(home.dir);
  // A folder whose requests cannot resume must still open, or nothing could diagnose or repair it.
  await resumeOpenRequests(ctx).catch((error: unknown) => {
    options.onError?.(error);
    ctx.log("resume_failed", { code: codeOf(error) });
  });
  const stopUpkeep = options.transient ? startUpkeep(ctx) : async (): Promise<void> => {};
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= stopUpkeep()
      .then(() => tidyRecentStores(ctx))
      .then(() => workflow.close())
      .finally(home.close);
    return closing;
  };
  return { dir: home.dir, ctx, idle: () => workflow.idle(), close };
}

/**
 * Takes the folder and picks up the requests that its last owner left open. If a server owns the folder, gives that
 * server's address instead. Any other owner is waited for.
 */
export async function openLocalOrFindServer(
  dir?: string,
  options: LocalOptions = {},
): Promise<LocalRuntime | ServerAddress> {
  const path = homeDir(dir, options.env);
  for (let attempt = 0; ; attempt++) {
    const home = await tryOpenHome(path, options);
    if (home) return start(home, options);
    const server = await findServer(path);
    if (server) return server;
    if (attempt === 0) options.onWait?.();
    await systemClock.sleep(POLL_MILLISECONDS);
  }
}
