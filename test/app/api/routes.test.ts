import { describe, expect, it } from "vitest";
import { fillPath, pathParameters } from "../../../lib/app/api/definition/paths.ts";
import { OPERATIONS } from "../../../lib/app/api/registry.ts";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { ROLES } from "../../../lib/kernel/access/roles.ts";
import { suiteServer } from "../../support/clients.ts";

const operations = [...OPERATIONS].map(([name, operation]) => ({ name, ...operation }));
const guarded = operations.filter(({ access }) => access !== "public");
const withRoles = guarded.filter(({ access }) => access !== "signed-in");

describe("every route", () => {
  const server = suiteServer();

  async function send({ method, path }, grants?: string[]) {
    const token = grants && (await issueLocalToken(server().runtime.ctx, { subject: "tester", grants, seconds: 600 }));
    // The body is malformed, so a caller who gets past the guard changes nothing.
    const response = await fetch(`${server().url}/v1${fillPath(path, () => "acme")}`, {
      method,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: method === "GET" ? undefined : "[",
    });
    const isProblem = response.headers.get("content-type") === "application/problem+json";
    return { status: response.status, code: isProblem ? (await response.json()).code : await response.text() };
  }

  it("is public only if it is health, jwks or under /public", () => {
    const open = operations.filter(({ access }) => access === "public").map(({ path }) => path);

    expect(open.filter((path) => !path.startsWith("/public/")).sort()).toEqual(["/health", "/jwks"]);
  });

  it("has an address of its own, with no id, stream or person in it", () => {
    const addresses = operations.map(({ method, path }) => `${method} ${fillPath(path, () => "")}`);
    const inUrls = operations.flatMap(({ method, path, input }) =>
      method === "GET" ? Object.keys(input.shape) : pathParameters(path),
    );

    expect(new Set(addresses).size).toBe(operations.length);
    expect(inUrls.filter((name) => /^(id|prefix|stream|subject|email|reason|ticket)$/.test(name))).toEqual([]);
  });

  it("is in /openapi.json", async () => {
    const { paths } = await (await fetch(`${server().url}/openapi.json`)).json();

    for (const { name, method, path } of operations) {
      expect(paths[`/v1${path}`][method.toLowerCase()].operationId).toBe(name);
    }
  });

  it.each(guarded)("refuses $name with no token", async (operation) => {
    expect(await send(operation)).toEqual({ status: 401, code: "token_missing" });
  });

  it.each(withRoles)("refuses $name to every other role and every other tenant", async (operation) => {
    const otherRoles = ROLES.filter((role) => role !== "owner" && !operation.access.includes(role));
    const isForAllStores = !pathParameters(operation.path).includes("store");
    const refused = { status: 403, code: "role_missing" };

    expect(
      await send(
        operation,
        otherRoles.map((role) => `*:${role}`),
      ),
    ).toEqual(refused);
    expect(await send(operation, [isForAllStores ? "acme:owner" : "acme2:owner"])).toEqual(refused);
    for (const role of operation.access) {
      expect((await send(operation, [`${isForAllStores ? "*" : "acme"}:${role}`])).status).not.toBeOneOf([401, 403]);
    }
  });
});
