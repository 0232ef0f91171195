import { generateKeyPair, UnsecuredJWT } from "jose";
import { afterAll, describe, expect, it } from "vitest";
import { connect } from "../../../lib/index.ts";
import { issueLocalToken, localTokenVerifier } from "../../../lib/kernel/access/local-tokens.ts";
import { oidcVerifier } from "../../../lib/kernel/access/oidc.ts";
import { suiteServer } from "../../support/clients.ts";
import { startIssuer } from "./issuer.ts";

const server = suiteServer();
const ctx = () => server().runtime.ctx;
const issuer = await startIssuer();
afterAll(() => issuer.close());

describe("an OIDC token", () => {
  const verify = (token, changes = {}) => oidcVerifier(ctx(), { ...issuer.config, ...changes }, "never")(token);

  it("gives roles from its groups, and a principal that does not reveal its subject", async () => {
    const groups = ["acme:read", "*:audit", "staff", "acme:superuser"];

    const caller = await verify(await issuer.sign({ "cognito:groups": groups }));

    expect(caller.principal).toMatch(/^p-[0-9a-f]{24}$/);
    expect(caller.grants).toEqual([
      { store: "acme", role: "read" },
      { store: "*", role: "audit" },
    ]);
  });

  it.each([
    ["is an ID token", { token_use: "id" }, "token_invalid"],
    ["is for another client", { client_id: "other" }, "token_invalid"],
    ["is from another issuer", { iss: "https://other.test" }, "token_invalid"],
    ["never expires", { exp: undefined }, "token_invalid"],
    ["has expired", { exp: 1 }, "token_expired"],
  ])("is refused if it %s", async (_, claims, code) => {
    await expect(verify(await issuer.sign(claims))).rejects.toMatchObject({ category: "unauthenticated", code });
  });

  it("is refused if another key signed it", async () => {
    const { privateKey } = await generateKeyPair("RS256");

    await expect(verify(await issuer.sign({}, privateKey))).rejects.toMatchObject({ code: "token_invalid" });
  });

  it("can come from another provider, by audience", async () => {
    const provider = { clientIds: undefined, audience: "api", groupsClaim: "roles" };
    const claims = { token_use: undefined, roles: ["acme:read"] };

    expect((await verify(await issuer.sign({ ...claims, aud: "api" }), provider)).grants).toHaveLength(1);
    await expect(verify(await issuer.sign({ ...claims, aud: "web" }), provider)).rejects.toThrow("not valid");
  });

  it("is not blamed when the issuer's keys are unavailable", async () => {
    const verifying = verify(await issuer.sign(), { jwksUri: `${issuer.config.issuer}/down` });

    await expect(verifying).rejects.toMatchObject({ category: "failed", code: "token_keys_unavailable" });
  });
});

describe("a local token", () => {
  const request = { subject: "tester", grants: ["*:owner"], seconds: 60 };
  const claims = { iss: "forgetgate:local", aud: "forgetgate:api", sub: "s", exp: 2 ** 32, groups: ["*:owner"] };

  it("expires", async () => {
    const later = { ...ctx(), clock: { now: () => Date.now() + 61_000 } };

    const verifying = localTokenVerifier(later)(await issueLocalToken(ctx(), request));

    await expect(verifying).rejects.toMatchObject({ code: "token_expired" });
  });

  it("still expires once it has been accepted, and is then still no token of another folder", async () => {
    const token = await issueLocalToken(ctx(), request);
    const verify = (changes = {}) => localTokenVerifier({ ...ctx(), ...changes })(token);

    expect(await verify()).toBe(await verify());

    await expect(verify({ clock: { now: () => Date.now() + 60_000 } })).rejects.toMatchObject({
      code: "token_expired",
    });
    const keys = { handleKey: async () => Buffer.alloc(32) };
    await expect(verify({ keys })).rejects.toMatchObject({ code: "token_invalid" });
  });

  it("cannot be unsigned, be from another folder, or be a document signed with the receipt key", async () => {
    const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
    const signed = `${encode({ alg: "ES256", typ: "at+jwt" })}.${encode(claims)}`;
    const elsewhere = { ...ctx(), keys: { handleKey: async () => Buffer.alloc(32) } };

    for (const token of [
      new UnsecuredJWT(claims).encode(),
      await issueLocalToken(elsewhere, request),
      `${signed}.${(await ctx().keys.sign(Buffer.from(signed))).toString("base64url")}`,
    ]) {
      await expect(localTokenVerifier(ctx())(token)).rejects.toMatchObject({ code: "token_invalid" });
    }
  });

  it("cannot be used to sign another", async () => {
    const client = await connect(server().url, { token: server().ownerToken });

    await expect(client.issueToken(request)).rejects.toMatchObject({ code: "not_folder_owner" });
  });
});
