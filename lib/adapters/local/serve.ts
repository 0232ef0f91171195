import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import type { Context as HttpContext } from "hono";
import { createApp } from "../../app/api/app.ts";
import { hasConsole } from "../../app/api/console-files.ts";
import { tick } from "../../app/schedule.ts";
import { issueLocalToken, localTokenVerifier } from "../../kernel/access/local-tokens.ts";
import { FOLDER_OWNER } from "../../kernel/access/roles.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { HOUR_SECONDS } from "../../kernel/common/time.ts";
import { codeOf, conflict, forbidden, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type LocalOptions, type LocalRuntime, openLocalOrFindServer } from "./runtime.ts";
import { announceServer, withdrawServer } from "./serve-address.ts";

export interface ServeOptions extends LocalOptions {
  /** Default: any free port. */
  readonly port?: number;
  readonly tickMilliseconds?: number;
  /** Default: the package's `dist/console`. */
  readonly consoleDirectory?: string;
}

export interface LocalServer {
  readonly url: string;
  readonly runtime: LocalRuntime;
  readonly servesConsole: boolean;
  /** An owner's token that lasts 12 hours. */
  ownerToken(): Promise<string>;
  /** Lets calls and running work end, then gives the folder up. */
  close(): Promise<void>;
}

const LOOPBACK = "127.0.0.1";
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;
const OWNER_TOKEN_SECONDS = 12 * HOUR_SECONDS;
/** How long a call that is under way may delay a shutdown. */
const GRACE_MILLISECONDS = 10_000;

function builtConsole(): string {
  return join(dirname(createRequire(import.meta.url).resolve("forgetgate/package.json")), "dist", "console");
}

/**
 * Guards against DNS rebinding. A web page can point its own name at 127.0.0.1, but its requests then carry that name.
 */
function requireLoopbackHost(http: HttpContext): void {
  if (!LOOPBACK_HOST.test(http.req.header("host") ?? "")) {
    throw forbidden("host_not_allowed", "This server answers only as 127.0.0.1 or localhost.");
  }
}

/**
 * Drains the rest of a body that was refused halfway. Otherwise the connection stays paused, and its next call fails.
 */
function discardUnreadBody(request: IncomingMessage, response: ServerResponse): void {
  response.prependOnceListener("finish", () => request.removeAllListeners("data").resume());
}

async function listen(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (cause) {
    const message = `Port ${port} cannot be used: ${(cause as Error).message}`;
    throw invalid("port_unavailable", message, { cause, next: "Choose another with --port, or 0 for any free one." });
  }
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}

async function stopListening(server: Server): Promise<void> {
  const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MILLISECONDS);
  await new Promise((resolve) => server.close(resolve));
  clearTimeout(deadline);
}

/** One tick at a time, so a slow one is never overtaken. */
async function tickUntil(signal: AbortSignal, ctx: Context, milliseconds: number): Promise<void> {
  while (!signal.aborted) {
    await tick(ctx).catch((error: unknown) => ctx.log("tick_failed", { code: codeOf(error) }));
    await sleep(milliseconds, undefined, { signal }).catch(() => {});
  }
}

/** Owns a data folder and serves its API, its console and its schedule on loopback. */
export async function serve(dir: string | undefined, options: ServeOptions = {}): Promise<LocalServer> {
  const { port = 0, tickMilliseconds = 60_000, consoleDirectory = builtConsole() } = options;
  const runtime = await openLocalOrFindServer(dir, options);
  if ("url" in runtime) throw conflict("already_served", `This folder is already served at ${runtime.url}.`);

  const { ctx } = runtime;
  const secret = ctx.random(32).toString("base64url");
  const verifySigned = localTokenVerifier(ctx);
  const app = createApp(ctx, {
    // Comparing digests keeps the time taken from revealing the secret.
    verifyToken: async (token) => (sha256(token) === sha256(secret) ? FOLDER_OWNER : verifySigned(token)),
    screen: requireLoopbackHost,
    console: { directory: consoleDirectory },
  });
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer({ requestTimeout: ctx.tuning.writeMilliseconds }, listener);
  server.on("request", discardUnreadBody);
  const stopping = new AbortController();
  const ticking = tickUntil(stopping.signal, ctx, tickMilliseconds);
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    stopping.abort();
    closing ??= withdrawServer(runtime.dir)
      .then(() => Promise.all([stopListening(server), ticking]))
      .then(runtime.close);
    return closing;
  };

  try {
    const url = await listen(server, port);
    await announceServer(runtime.dir, { url, secret });
    const ownerToken = (): Promise<string> =>
      issueLocalToken(ctx, { subject: "owner", grants: ["*:owner"], seconds: OWNER_TOKEN_SECONDS });
    return { url, runtime, servesConsole: hasConsole(consoleDirectory), ownerToken, close };
  } catch (error) {
    await close();
    throw error;
  }
}
