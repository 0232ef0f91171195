// Runs in browsers too, so nothing here may import Node's modules or the operations' handlers.

import { bodyTooLarge, MAX_BODY_BYTES } from "../../app/api/definition/limits.ts";
import type { Access, Bytes } from "../../app/api/definition/operation.ts";
import { API_PREFIX, fillPath, pathParameters } from "../../app/api/definition/paths.ts";
import type { RetryRule } from "../../app/api/definition/retry-rule.ts";
import { IAM_PREFIX, NO_ROLE } from "../../kernel/access/iam-paths.ts";
import { ROLES } from "../../kernel/access/roles.ts";
import { failed, forbidden, hasCode, invalid } from "../../kernel/errors/errors.ts";
import { type Answer, DEFAULT_TIMEOUT, type HttpRequest, isStream, parseBaseUrl, send } from "./http.ts";
import { errorOf } from "./refusals.ts";
import { retrying } from "./retrying.ts";
import { currentToken, type TokenSource } from "./token-source.ts";
import type { Call, CallOptions, Transport, WaitLimits } from "./transport.ts";
import { timeoutFor } from "./watchdog.ts";

export type RequestSigner = (url: URL, request: HttpRequest) => Promise<HttpRequest>;

export interface FetchOptions {
  readonly token?: TokenSource;
  /** Signs with SigV4, and sends calls to the IAM routes. */
  readonly sign?: RequestSigner;
}

interface Route {
  readonly method: string;
  /** Below `/v1`. */
  readonly path: string;
  readonly access: Access;
  readonly retry: RetryRule;
  readonly isSlow: boolean;
}

type Input = Readonly<Record<string, unknown>>;

interface Described {
  readonly operationId: string;
  readonly "x-access": Access;
  readonly "x-retry"?: RetryRule;
  readonly "x-slow"?: boolean;
}

interface OpenApi {
  readonly paths: Record<string, Record<string, Described>>;
}

/** As long as Node's fetch waits. */
const SLOW_TIMEOUT = 300_000;

const SAFE_SEGMENT = /^(?!\.{1,2}$)[\w.~-]+$/;

/** The server's own description says where each operation lives, and which of them it can safely be sent twice. */
export function discoverRoutes(base: string, limits: WaitLimits = {}): Promise<Map<string, Route>> {
  return retrying("always", limits, async () => {
    const answer = await send(`${base}/openapi.json`, { method: "GET", headers: {} }, limits);
    if (!answer.ok || !answer.headers.get("content-type")?.includes("json")) throw await errorOf(answer);
    const routes = new Map<string, Route>();
    for (const [path, methods] of Object.entries(((await answer.json()) as OpenApi).paths)) {
      for (const [method, described] of Object.entries(methods)) {
        routes.set(described.operationId, {
          method: method.toUpperCase(),
          path: path.slice(API_PREFIX.length),
          access: described["x-access"],
          retry: described["x-retry"] ?? (method === "get" ? "always" : "never"),
          isSlow: described["x-slow"] === true,
        });
      }
    }
    return routes;
  });
}

async function* joined(first: Uint8Array, rest: Bytes | undefined): Bytes {
  yield first;
  if (rest) yield* rest;
}

function afterLine(line: string, bytes: Bytes | Uint8Array | undefined): Bytes | Uint8Array {
  const first = new TextEncoder().encode(`${line}\n`);
  if (!(bytes instanceof Uint8Array)) return joined(first, bytes);
  const whole = new Uint8Array(first.length + bytes.length);
  whole.set(first);
  whole.set(bytes, first.length);
  return whole;
}

/** fetch would fail on some of the keys that the server refuses, as if the network had. */
function checkedKey(key: string): string {
  if (/^[\x21-\x7e]{1,255}$/.test(key)) return key;
  throw invalid("invalid_idempotency_key", "An idempotency key is 1 to 255 visible ASCII characters.");
}

/** Every try that `request` makes has the same input and the same idempotency key. */
function encode(route: Route, input: Input, options: CallOptions): [target: string, request: () => HttpRequest] {
  const { method } = route;
  const path = fillPath(route.path, (name) => {
    const value = String(input[name] ?? "");
    if (SAFE_SEGMENT.test(value)) return value;
    throw invalid("invalid_input", `The input is not valid. ${name}: ${JSON.stringify(value)} is not a possible name`);
  });
  const inPath = pathParameters(route.path);
  const rest = Object.entries(input).filter(([name, value]) => value !== undefined && !inPath.includes(name));
  if (method === "GET") {
    const query = new URLSearchParams(rest.map(([name, value]): [string, string] => [name, String(value)]));
    return [rest.length > 0 ? `${path}?${query}` : path, () => ({ method, headers: {} })];
  }
  const body = JSON.stringify(Object.fromEntries(rest));
  if (new TextEncoder().encode(body).length > MAX_BODY_BYTES) throw bodyTooLarge();
  const isRaw = method === "PUT";
  const headers: Record<string, string> = { "content-type": isRaw ? "application/octet-stream" : "application/json" };
  const key = options.idempotencyKey ?? (route.retry.startsWith("with-key") ? crypto.randomUUID() : undefined);
  if (key !== undefined) headers["idempotency-key"] = checkedKey(key);
  if (!isRaw) return [path, () => ({ method, headers, body })];
  const { body: bytes } = options;
  return [path, () => ({ method, headers, body: afterLine(body, typeof bytes === "function" ? bytes() : bytes) })];
}

function rolesToClaim(access: Access): string[] {
  return typeof access === "string" ? [...ROLES, NO_ROLE] : [...new Set([...access, "owner"])];
}

export function fetchTransport(url: string, { token, sign }: FetchOptions = {}): Transport {
  const base = parseBaseUrl(url).href.replace(/\/+$/, "");
  const lastClaimed = new Map<Route, string>();
  let routes: Map<string, Route> | undefined;
  let discovery: { readonly limits: WaitLimits; readonly result: Promise<Map<string, Route>> } | undefined;

  /** Calls share a discovery only if they would give up alike. */
  async function discovered(limits: WaitLimits): Promise<Map<string, Route>> {
    const isAlike = (["signal", "timeout", "retries"] as const).every((key) => discovery?.limits[key] === limits[key]);
    const own = discovery && isAlike ? discovery : { limits, result: discoverRoutes(base, limits) };
    discovery = own;
    return own.result.finally(() => {
      if (discovery === own) discovery = undefined;
    });
  }

  async function sendWithToken(target: string, request: HttpRequest, limits: WaitLimits): Promise<Answer> {
    const bearer = await currentToken(token);
    const headers = bearer ? { ...request.headers, authorization: `Bearer ${bearer}` } : request.headers;
    const answer = await send(base + API_PREFIX + target, { ...request, headers }, limits);
    if (!answer.ok) throw await errorOf(answer);
    return answer;
  }

  /** The client cannot know which roles it was granted, so each that would do is tried, the last good one first. */
  async function sendSigned(
    route: Route,
    target: string,
    request: HttpRequest,
    sign: RequestSigner,
    limits: WaitLimits,
  ): Promise<Answer> {
    const roles = rolesToClaim(route.access);
    for (const role of new Set([lastClaimed.get(route) ?? roles[0], ...roles] as string[])) {
      const address = new URL(`${base}${IAM_PREFIX}/${role}${target}`);
      const answer = await send(address, await sign(address, request), limits);
      const error = answer.ok ? undefined : await errorOf(answer);
      // The gateway denies a role that no policy allows, and the server one that only a wildcard allows.
      if (hasCode(error, "gateway_denied", "not_granted")) continue;
      lastClaimed.set(route, role);
      if (error) throw error;
      return answer;
    }
    const needed = typeof route.access === "string" ? "a role" : `the role ${route.access.join(" or ")}`;
    throw forbidden("role_missing", `The call needs valid AWS credentials that were granted ${needed}.`);
  }

  const call = async (name: string, input: Input, options: CallOptions = {}): Promise<unknown> => {
    routes ??= await discovered(options);
    const route = routes.get(name);
    if (!route) throw failed("operation_unknown", `The server has no operation ${name}. It may be an older version.`);
    const [target, request] = encode(route, input, options);
    const limits = {
      signal: options.signal,
      timeout: timeoutFor(name, input, options.timeout ?? (route.isSlow ? SLOW_TIMEOUT : DEFAULT_TIMEOUT)),
      retries: typeof options.body !== "function" && isStream(options.body) ? 0 : options.retries,
    };
    const attempt = async (): Promise<unknown> => {
      const answer = await (sign && route.access !== "public"
        ? sendSigned(route, target, request(), sign, limits)
        : sendWithToken(target, request(), limits));
      return answer.headers.get("content-type") === "application/octet-stream" ? answer.bytes() : answer.json();
    };
    // Whoever follows a request has minutes invested, so a poll is retried for the whole of the default window.
    const isPoll = name === "getRequest" && input.wait !== undefined;
    return retrying(route.retry, limits, attempt, isPoll ? Infinity : undefined);
  };
  return { call: call as Call, close: async () => {} };
}
