import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { createApiHandler } from "../../../lib/adapters/aws/aws-handler.ts";
import { AWS_HOSTING } from "../../../lib/adapters/aws/aws-hosting.ts";
import { connect } from "../../../lib/index.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { startIssuer } from "../../kernel/access/issuer.ts";
import { suiteFolder } from "../../support/clients.ts";
import { openLocal } from "../../support/local-home.ts";
import {
  addLinks,
  credentialsOf,
  gatewayEvent,
  granting,
  iamOf,
  REGION,
  signerNamed,
  startGateway,
} from "./gateway.ts";

const POLICIES = {
  app: granting("acme:read", "acme:write"),
  job: granting("*:restore"),
  owner: granting("acme:owner"),
  reviewer: granting("acme:approve"),
  caller: granting("acme:read", "acme:audit"),
  invoker: ["*"],
  broad: ["*", ...granting("acme:audit")],
};

describe("the API on AWS", () => {
  const folder = suiteFolder();
  const parts = {};
  beforeAll(async () => {
    parts.runtime = await openLocal(folder());
    parts.issuer = await startIssuer();
    parts.links = await addLinks(parts.runtime.ctx.content);
    parts.gateway = await startGateway(handlerWith({}), POLICIES);
  });
  afterAll(() => Promise.all(Object.values(parts).map((part) => part.close())));

  const handlerWith = (config) =>
    createApiHandler(
      { ...parts.runtime.ctx, ...AWS_HOSTING },
      { oidc: parts.issuer.config, iam: iamOf(POLICIES), ...config },
    );
  const as = (name, credentials = credentialsOf(name)) =>
    connect(parts.gateway.url, { iam: { region: REGION, credentials } });

  it("gives an IAM caller the stores and roles of its policy, and no others", async () => {
    const [app, job] = await Promise.all([as("app"), as("job")]);
    const saved = await app.store("acme").save("note", "Ö");

    expect((await app.store("acme").read(saved)).text()).toBe("Ö");
    expect(await job.store("acme").admit({ purpose: "restore", generation: 1 })).toMatchObject({ allow: true });
    expect(await job.stores()).toEqual(["acme"]);
    expect((await app.whoami()).principal).toMatch(/^p-[0-9a-f]{24}\.[0-9a-f]{12}$/);
    for (const denied of [
      () => app.store("acme2").save("note", "n"),
      () => app.store("acme").manifest(),
      () => job.store("acme").read(saved),
      async () => (await as("app", { ...credentialsOf("app"), secretAccessKey: "wrong" })).store("acme").read(saved),
    ]) {
      await expect(denied()).rejects.toMatchObject({ category: "forbidden" });
    }
  });

  it("gives nothing for a policy that may invoke every API, with or without a grant beside it", async () => {
    const [invoker, broad] = await Promise.all([as("invoker"), as("broad")]);
    const saved = await (await as("app")).store("acme").save("secret", "s");

    // `audit` is not the first role that the client tries for either call.
    expect((await broad.store("acme").preview({ revisions: [saved] })).counts.revisions).toBe(1);
    expect(await broad.stores()).toEqual([]);
    for (const denied of [
      () => invoker.whoami(),
      () => invoker.stores(),
      () => invoker.store("acme").read(saved),
      () => invoker.store("acme").forget({ revisions: [saved] }),
      () => broad.store("acme").read(saved),
      () => broad.store("acme").forget({ revisions: [saved] }),
      () => broad.store("other").manifest(),
    ]) {
      await expect(denied()).rejects.toMatchObject({ category: "forbidden", code: "role_missing" });
    }
  });

  it("moves a large payload by link, both ways", async () => {
    const store = (await as("app")).store("acme");
    const payload = randomBytes(7 * 2 ** 20);

    const { bytes } = await store.read(await store.save("video", payload));

    expect(sha256(bytes)).toBe(sha256(payload));
    expect(parts.links.transfers).toEqual(["PUT", "GET"]);
  });

  it.each([
    ["no signature", "/iam/v1/audit/stores/acme/manifest", "", "signature_missing"],
    ["a role that does not cover the route", "/iam/v1/read/stores/acme/manifest", "caller", "role_missing"],
    ["no role", "/iam/v1/any/stores/acme/manifest", "caller", "role_missing"],
    ["a role that was not granted", "/iam/v1/owner/stores/acme/manifest", "caller", "not_granted"],
    ["dot segments", "/iam/v1/read/stores/a/../../../audit/stores/acme/manifest", "caller", "path_not_canonical"],
    ["an escape", "/iam/v1/audit/stores/a%2F..%2Facme/manifest", "caller", "path_not_canonical"],
    ["a signature on a token route", "/v1/stores/acme/manifest", "caller", "token_missing"],
  ])("refuses %s", async (_, path, role, code) => {
    const { body } = await handlerWith({})(gatewayEvent("GET", path, role ? signerNamed(role) : {}));

    expect(JSON.parse(body).code).toBe(code);
  });

  it("counts the sessions of one IAM role as one person, and still records them apart", async () => {
    const store = (await as("owner")).store("acme");
    const { id, preview } = await store.forget({ revisions: [await store.save("draft", "d")] });
    const approveAs = async (name, role) => {
      const fields = { ...signerNamed(name, "someone-else"), body: JSON.stringify({ effect: preview.effect }) };
      const path = `/iam/v1/${role}/stores/acme/requests/${id}/approve`;
      return JSON.parse((await handlerWith({})(gatewayEvent("POST", path, fields))).body);
    };
    const principalOf = async (session) =>
      JSON.parse((await handlerWith({})(gatewayEvent("GET", "/iam/v1/any/whoami", signerNamed("owner", session)))).body)
        .principal;

    expect(await approveAs("owner", "owner")).toMatchObject({ code: "second_person" });
    expect(await approveAs("reviewer", "approve")).toMatchObject({ status: "approved" });
    expect(await principalOf("a")).not.toBe(await principalOf("b"));
    await store.waitFor(id);
  });

  it("needs an approver other than the requester, even for an owner", async () => {
    const store = (await as("owner")).store("acme");
    const token = await parts.issuer.sign({ "cognito:groups": ["acme:approve"] });
    const approver = (await connect(parts.gateway.url, { token })).store("acme");
    const request = await store.forget({ revisions: [await store.save("private", "p")] });

    await expect(store.approve(request)).rejects.toMatchObject({ category: "forbidden" });
    await approver.approve(request);

    expect(await approver.waitFor(request)).toMatchObject({ status: "complete" });
  });
});
