import { describe, expect, it } from "vitest";
import { iamGrantCheck } from "../../../lib/kernel/access/iam-grant-check.ts";
import { grantResources } from "../../../lib/kernel/access/iam-paths.ts";
import { grantsInPolicies } from "../../../lib/kernel/access/iam-policy-grants.ts";
import { MINUTE } from "../../../lib/kernel/common/time.ts";
import { PARTITIONS } from "../../../lib/kernel/ports/partitions.ts";
import { API_ARN, policyAllowing, signerNamed } from "../../adapters/aws/gateway.ts";
import { installation } from "../../support/installation.ts";

const READ_ACME = grantResources(API_ARN, "read", "acme");

describe("a policy", () => {
  const withStatement = (changes) => ({ Statement: { ...policyAllowing(READ_ACME).Statement[0], ...changes } });

  it("holds a grant, also when it is spread over two", () => {
    const halves = [policyAllowing(READ_ACME.slice(0, 4)), policyAllowing(READ_ACME.slice(4))];
    expect(grantsInPolicies(API_ARN, [withStatement({})])).toEqual([{ store: "acme", role: "read" }]);
    expect(grantsInPolicies(API_ARN, halves)).toEqual([{ store: "acme", role: "read" }]);
  });

  it("holds a grant in the form that the first release wrote and the manual gives", () => {
    const paths = ["read/stores/acme", "read/stores/acme/*", "approve/*", "any/*"];
    const resources = paths.flatMap((path) =>
      ["GET", "POST", "PUT"].map((method) => `${API_ARN}/$default/${method}/iam/v1/${path}`),
    );
    expect(grantsInPolicies(API_ARN, [policyAllowing(resources)])).toEqual([
      { store: "acme", role: "read" },
      { store: "*", role: "approve" },
    ]);
  });

  it.each([
    ["every resource", { Resource: "*" }],
    ["the whole API", { Resource: `${API_ARN}/*` }],
    ["any method", { Resource: `${API_ARN}/$default/*/iam/v1/read/stores/acme/*` }],
    ["one method only", { Resource: READ_ACME.filter((resource) => resource.includes("/GET/")) }],
    ["a pattern of stores", { Resource: grantResources(API_ARN, "read", "ac*") }],
    ["any API", { Resource: grantResources(API_ARN.replace(/\w+$/, "*"), "read", "acme") }],
    ["another deployment", { Resource: grantResources(`${API_ARN}2`, "read", "acme") }],
    ["a denial", { Effect: "Deny" }],
    ["another action", { Action: "execute-api:InvalidateCache" }],
    ["all but these resources", { Resource: undefined, NotResource: READ_ACME }],
    ["a condition", { Condition: { Bool: { "aws:MultiFactorAuthPresent": "true" } } }],
  ])("holds no grant in a statement with %s", (_, changes) => {
    expect(grantsInPolicies(API_ARN, [withStatement(changes)])).toEqual([]);
  });
});

describe("a caller's grants", () => {
  async function account() {
    const state = { now: Date.UTC(2030, 0), resources: READ_ACME, isDown: false, reads: 0 };
    const base = await installation();
    const ctx = { ...base.ctx, clock: { ...base.ctx.clock, now: () => state.now } };
    const policiesOf = async () => {
      state.reads++;
      if (state.isDown) throw new Error("IAM is down");
      return [policyAllowing(state.resources)];
    };
    const newProcess = () => {
      const check = iamGrantCheck(ctx, { apiArn: API_ARN, policiesOf });
      return (signer = signerNamed("billing")) => check(signer, ({ role }) => role === "read");
    };
    return { state, ctx, logs: base.logs, newProcess, mayRead: newProcess() };
  }

  it("are read from IAM once for all processes and sessions, and kept under no name", async () => {
    const { state, ctx, newProcess } = await account();
    for (const session of ["a", "b", "c"]) expect(await newProcess()(signerNamed("billing", session))).toBe(true);

    expect(state.reads).toBe(1);
    const rows = await ctx.work.query(PARTITIONS.iamGrants);
    expect(rows).toHaveLength(1);
    expect(JSON.stringify(rows)).not.toContain("billing");
  });

  it("end within a minute of a revocation, also in a process that learnt them late", async () => {
    const { state, mayRead, newProcess } = await account();
    const late = newProcess();
    await mayRead();
    state.resources = ["*"];
    state.now += 25_000;
    await late();
    state.now += 35_000;

    expect([await late(), await mayRead()]).toEqual([false, false]);
  });

  it("begin within ten seconds of a grant, and a refused caller cannot flood IAM meanwhile", async () => {
    const { state, mayRead } = await account();
    state.resources = ["*"];
    expect([await mayRead(), await mayRead(), state.reads]).toEqual([false, false, 1]);
    state.resources = READ_ACME;
    state.now += 10_000;

    expect(await mayRead()).toBe(true);
  });

  it("do not pass to a new role of the same name", async () => {
    const { state, mayRead } = await account();
    await mayRead();
    state.resources = ["*"];

    expect(await mayRead({ ...signerNamed("billing"), userId: "AROANEW:session" })).toBe(false);
  });

  it("stand for an hour while IAM is down, and then the call fails", async () => {
    const { state, mayRead, newProcess, logs } = await account();
    await mayRead();
    state.isDown = true;
    state.now += 60 * MINUTE - 1;
    expect([await mayRead(), await newProcess()(), state.reads]).toEqual([true, true, 2]);
    expect(logs).toContainEqual({ event: "iam_unavailable", kind: "Error" });
    await expect(mayRead(signerNamed("stranger"))).rejects.toMatchObject({ code: "iam_unavailable" });
    state.now += 1;

    await expect(mayRead()).rejects.toMatchObject({ category: "failed", code: "iam_unavailable" });
  });
});
