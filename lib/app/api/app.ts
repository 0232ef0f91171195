import { Readable } from "node:stream";
import { Hono, type Context as HttpContext } from "hono";
import { secureHeaders } from "hono/secure-headers";
import type { TokenVerifier } from "../../kernel/access/bearer.ts";
import { IAM_PREFIX } from "../../kernel/access/iam-paths.ts";
import { ANONYMOUS, type Caller } from "../../kernel/access/roles.ts";
import { codeOf, ForgetgateError, failed, notFound, unauthenticated } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type ConsoleConfig, contentSecurityPolicy, serveConsole } from "./console-files.ts";
import type { Bytes, Operation } from "./definition/operation.ts";
import { API_PREFIX, fillPath } from "./definition/paths.ts";
import { PROBLEM_MEDIA_TYPE, toProblem } from "./definition/problem.ts";
import { invoke } from "./invoke.ts";
import { openApiDocument } from "./openapi.ts";
import { readRequest } from "./read-request.ts";
import { OPERATIONS } from "./registry.ts";
import { byteStream } from "./schemas/common.ts";

type Authenticate = (http: HttpContext) => Promise<Caller>;

export interface AppConfig {
  readonly verifyToken: TokenVerifier;
  /** Given where a gateway checks IAM policies in front of us. It serves every route again under `/iam/v1/ROLE`. */
  readonly iamCaller?: Authenticate;
  /** Throws to turn a request away before it is routed. */
  readonly screen?: (http: HttpContext) => void;
  readonly console?: ConsoleConfig;
}

/** Stored bytes are only ever an attachment, so that no payload becomes a page of this origin. */
const DOWNLOAD_HEADERS = { "content-type": "application/octet-stream", "content-disposition": "attachment" };

async function respond(ctx: Context, http: HttpContext, operation: Operation, caller: Caller): Promise<Response> {
  const output = await invoke(ctx, {
    operation,
    caller,
    store: http.req.param("store"),
    read: () => readRequest(http, operation),
    idempotencyKey: http.req.header("idempotency-key"),
  });
  if (operation.output !== byteStream) return http.json(output as object);
  const stream = Readable.toWeb(Readable.from(output as Bytes, { objectMode: false, highWaterMark: 1 }));
  return http.body(stream as ReadableStream, 200, DOWNLOAD_HEADERS);
}

function bearerCaller(verifyToken: TokenVerifier): Authenticate {
  return (http) => {
    const [, token] = /^Bearer +(\S+)$/i.exec(http.req.header("authorization") ?? "") ?? [];
    if (!token) throw unauthenticated("token_missing", "Send a token in the header `Authorization: Bearer TOKEN`.");
    return verifyToken(token);
  };
}

/**
 * A caller with no credential. Their address comes from the gateway or the socket, never from a header that they could
 * set.
 */
function anonymousCaller({ env }: HttpContext): Caller {
  const address = env?.event?.requestContext?.http?.sourceIp ?? env?.incoming?.socket.remoteAddress;
  return { ...ANONYMOUS, address: address ?? "unknown" };
}

/** A signer opens their link in a browser, where JSON would tell them little. */
const isOpenedLink = ({ req }: HttpContext): boolean =>
  req.path.startsWith(`${API_PREFIX}/public/`) && req.header("sec-fetch-mode") === "navigate";

function problemResponse(ctx: Context, error: unknown, inWords = false): Response {
  // Another library's message may quote ids or paths, so it reaches neither the caller nor the log.
  const problem = toProblem(
    error instanceof ForgetgateError ? error : failed("internal", "An internal error occurred."),
  );
  if (problem.category === "failed") ctx.log("api_failed", { code: codeOf(error), kind: (error as Error).name });
  const headers = new Headers({ "content-type": inWords ? "text/plain; charset=utf-8" : PROBLEM_MEDIA_TYPE });
  if (problem.category === "unauthenticated") headers.set("www-authenticate", "Bearer");
  // Calls are counted by the clock's minute.
  if (problem.status === 429) headers.set("retry-after", String(60 - new Date(ctx.clock.now()).getUTCSeconds()));
  const body = inWords ? [problem.detail, problem.next ?? []].flat().join("\n") : JSON.stringify(problem);
  return new Response(body, { status: problem.status, headers });
}

/** The HTTP API: one route for each operation in the registry. */
export function createApp(ctx: Context, config: AppConfig): Hono {
  const app = new Hono();
  app.use(secureHeaders({ contentSecurityPolicy: contentSecurityPolicy(config.console), xFrameOptions: "DENY" }));
  app.use(async (http, next) => {
    config.screen?.(http);
    await next();
    // A cached answer would outlive a Forget.
    if (!http.res.headers.has("cache-control")) http.header("cache-control", "no-store");
  });

  let document: object | undefined;
  app.get("/openapi.json", (http) => {
    document ??= openApiDocument();
    return http.json(document);
  });

  const mount = (prefix: string, authenticate: Authenticate): void => {
    for (const operation of OPERATIONS.values()) {
      app.on(operation.method, prefix + fillPath(operation.path, (name) => `:${name}`), async (http) =>
        respond(ctx, http, operation, operation.access === "public" ? anonymousCaller(http) : await authenticate(http)),
      );
    }
  };
  mount(API_PREFIX, bearerCaller(config.verifyToken));
  if (config.iamCaller) mount(`${IAM_PREFIX}/:iamRole`, config.iamCaller);
  if (config.console) serveConsole(app, config.console);

  app.notFound(() => problemResponse(ctx, notFound("route_unknown", "No such route. /openapi.json lists them all.")));
  app.onError((error, http) => problemResponse(ctx, error, isOpenedLink(http)));
  return app;
}
