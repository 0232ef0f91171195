// Runs in browsers too, so nothing here may import Node's modules or the operations' handlers.

import { bodyTooLarge, MAX_BODY_BYTES } from "../../app/api/definition/limits.ts";
import type { Access, Bytes } from "../../app/api/definition/operation.ts";
import { API_PREFIX, fillPath, pathParameters } from "../../app/api/definition/paths.ts";
import { fromProblem, PROBLEM_MEDIA_TYPE, type Problem } from "../../app/api/definition/problem.ts";
import { IAM_PREFIX, NO_ROLE } from "../../kernel/access/iam-paths.ts";
import { ROLES } from "../../kernel/access/roles.ts";
import { type ForgetgateError, failed, forbidden, invalid, isCode } from "../../kernel/errors/errors.ts";
import { bytesOf, type HttpRequest, parseBaseUrl, send } from "./http.ts";
import { currentToken, type TokenSource } from "./token-source.ts";
import type { Call, CallOptions, Transport } from "./transport.ts";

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
}

type Input = Readonly<Record<string, unknown>>;

interface OpenApi {
  readonly paths: Record<string, Record<string, { operationId: string; "x-access": Access }>>;
}

const SAFE_SEGMENT = /^(?!\.{1,2}$)[\w.~-]+$/;

const isProblem = (response: Response): boolean => response.headers.get("content-type") === PROBLEM_MEDIA_TYPE;

async function errorOf(response: Response): Promise<ForgetgateError> {
  if (isProblem(response)) return fromProblem((await response.json()) as Problem);
  await response.body?.cancel();
  if (response.status === 403) return forbidden("gateway_denied", "The gateway denied the call. Check the IAM policy.");
  return failed("bad_response", `${new URL(response.url).origin} answered ${response.status}, and not as Forgetgate.`);
}

/** The gateway denies a role that no policy allows, and the server one that only a wildcard allows. */
async function deniesRole(response: Response): Promise<boolean> {
  if (response.status !== 403) return false;
  return !isProblem(response) || isCode(((await response.clone().json()) as Problem).code, "not_granted");
}

/** The server's own description says where each operation lives. */
export async function discoverRoutes(base: string): Promise<Map<string, Route>> {
  const response = await send(`${base}/openapi.json`, { method: "GET", headers: {} });
  if (!response.ok || !response.headers.get("content-type")?.includes("json")) throw await errorOf(response);
  const routes = new Map<string, Route>();
  for (const [path, methods] of Object.entries(((await response.json()) as OpenApi).paths)) {
    for (const [method, { operationId, "x-access": access }] of Object.entries(methods)) {
      routes.set(operationId, { method: method.toUpperCase(), path: path.slice(API_PREFIX.length), access });
    }
  }
  return routes;
}

async function* joined(first: Uint8Array, rest: Bytes | undefined): Bytes {
  yield first;
  if (rest) yield* rest;
}

function afterLine(line: string, bytes: CallOptions["body"]): Bytes | Uint8Array {
  const first = new TextEncoder().encode(`${line}\n`);
  if (!(bytes instanceof Uint8Array)) return joined(first, bytes);
  const whole = new Uint8Array(first.length + bytes.length);
  whole.set(first);
  whole.set(bytes, first.length);
  return whole;
}

function encode(route: Route, input: Input, options: CallOptions): [target: string, request: HttpRequest] {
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
    return [rest.length > 0 ? `${path}?${query}` : path, { method, headers: {} }];
  }
  const body = JSON.stringify(Object.fromEntries(rest));
  if (new TextEncoder().encode(body).length > MAX_BODY_BYTES) throw bodyTooLarge();
  if (method === "PUT") {
    const headers = { "content-type": "application/octet-stream" };
    return [path, { method, headers, body: afterLine(body, options.body) }];
  }
  const headers: Record<string, string> = { "content-type": "application/json" };
  if (options.idempotencyKey !== undefined) headers["idempotency-key"] = options.idempotencyKey;
  return [path, { method, headers, body }];
}

function rolesToClaim(access: Access): string[] {
  return typeof access === "string" ? [...ROLES, NO_ROLE] : [...new Set([...access, "owner"])];
}

export function fetchTransport(url: string, { token, sign }: FetchOptions = {}): Transport {
  const base = parseBaseUrl(url).href.replace(/\/+$/, "");
  const lastClaimed = new Map<Route, string>();
  let routes: Promise<Map<string, Route>> | undefined;

  async function routeOf(name: string): Promise<Route> {
    routes ??= discoverRoutes(base).catch((error: unknown) => {
      routes = undefined;
      throw error;
    });
    const route = (await routes).get(name);
    if (!route) throw failed("operation_unknown", `The server has no operation ${name}. It may be an older version.`);
    return route;
  }

  async function sendWithToken(target: string, request: HttpRequest): Promise<Response> {
    const bearer = await currentToken(token);
    const headers = bearer ? { ...request.headers, authorization: `Bearer ${bearer}` } : request.headers;
    return send(base + API_PREFIX + target, { ...request, headers });
  }

  /** The client cannot know which roles it was granted, so each that would do is tried, the last good one first. */
  async function sendSigned(
    route: Route,
    target: string,
    request: HttpRequest,
    sign: RequestSigner,
  ): Promise<Response> {
    const roles = rolesToClaim(route.access);
    for (const role of new Set([lastClaimed.get(route) ?? roles[0], ...roles] as string[])) {
      const address = new URL(`${base}${IAM_PREFIX}/${role}${target}`);
      const response = await send(address, await sign(address, request));
      if (!(await deniesRole(response))) {
        lastClaimed.set(route, role);
        return response;
      }
      await response.body?.cancel();
    }
    const needed = typeof route.access === "string" ? "a role" : `the role ${route.access.join(" or ")}`;
    throw forbidden("role_missing", `The call needs valid AWS credentials that were granted ${needed}.`);
  }

  const call = async (name: string, input: Input, options: CallOptions = {}): Promise<unknown> => {
    const route = await routeOf(name);
    const [target, request] = encode(route, input, options);
    const signed = sign && route.access !== "public";
    const response = await (signed ? sendSigned(route, target, request, sign) : sendWithToken(target, request));
    if (!response.ok) throw await errorOf(response);
    return response.headers.get("content-type") === "application/octet-stream" ? bytesOf(response) : response.json();
  };
  return { call: call as Call, close: async () => {} };
}
