import { describe, expect, it, onTestFinished, vi } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { issueLocalToken, localTokenVerifier } from "../../../lib/kernel/access/local-tokens.ts";
import { oidcVerifier } from "../../../lib/kernel/access/oidc.ts";
import { startIssuer } from "../../kernel/access/issuer.ts";
import { connected } from "../transfer/fixtures.ts";

const NAME = "CANARY Lovelace";

async function staffWorld() {
  const world = await connected();
  const signedIn = async (subject: string, ...grants: string[]) => {
    const caller = await localTokenVerifier(world.ctx)(
      await issueLocalToken(world.ctx, { subject, grants, seconds: 600 }),
    );
    return { ...world.clientOf(caller), id: caller.principal };
  };
  const ada = await signedIn(NAME, "s:approve");
  const nameSeenBy = async (viewer = world.client) => (await viewer.staffNames([ada.id])).get(ada.id);
  return { ...world, signedIn, ada, nameSeenBy, stored: () => world.keys("content", "staff/") };
}

describe("a name in the staff directory", () => {
  it("comes from the token, lies nowhere in the clear, and is shown only within a shared store", async () => {
    const { ada, signedIn, nameSeenBy, traces } = await staffWorld();

    await ada.introduce();

    expect(await nameSeenBy(await signedIn("auditor", "s:audit"))).toBe(NAME);
    expect(await nameSeenBy(await signedIn("tenant", "other:owner"))).toBeUndefined();
    expect(await nameSeenBy(await signedIn("stranger"))).toBeUndefined();
    expect(traces("CANARY")).toEqual([]);
  });

  it("is an owner's if they set one, and covers the sessions of an IAM role", async () => {
    const { ada, client } = await staffWorld();
    const session = `${ada.id}.0123456789ab`;

    await client.nameStaff(session, " Ada ");
    await ada.introduce();

    expect([...(await client.staffNames([session, "policy:retention", "../x"]))]).toEqual([[session, "Ada"]]);
    expect(await collect(client.staff())).toEqual([{ principal: ada.id, name: "Ada", source: "owner", erased: false }]);
    await expect(client.nameStaff("p-3f342f7239", "Ada")).rejects.toThrow("whole principal id");
  });

  it("leaves no object when erased, and comes back only by an owner's hand", async () => {
    const { ada, client, nameSeenBy, stored } = await staffWorld();
    await ada.introduce();
    await client.nameStaff(ada.id, "Ada");

    await client.eraseStaff(ada.id);
    expect(stored()).toEqual([]);
    await ada.introduce();

    expect([await nameSeenBy(), stored()]).toEqual([undefined, []]);
    expect(await collect(client.staff())).toEqual([{ principal: ada.id, erased: true }]);
    await client.nameStaff(ada.id, "Ada King");
    expect(await nameSeenBy()).toBe("Ada King");
    await client.eraseStaff(ada.id);
    expect(stored()).toEqual([]);
  });

  it("stays erased when a snapshot of the content puts it back", async () => {
    const { ada, client, content, nameSeenBy, stored } = await staffWorld();
    await ada.introduce();
    const [key] = stored();
    const snapshot = await content.get(key);
    await client.eraseStaff(ada.id);

    await content.put(key, snapshot);

    expect([await nameSeenBy(), stored()]).toEqual([undefined, []]);
  });

  it("stays erased when a sign-in's write lands after the erasure", async () => {
    const { ada, client, content, stored } = await staffWorld();
    const put = content.put.bind(content);
    vi.spyOn(content, "put").mockImplementationOnce(async (...given) => {
      await client.eraseStaff(ada.id);
      return put(...given);
    });

    await ada.introduce();

    expect(stored()).toEqual([]);
  });

  it("comes from an ID token only if that is valid and the caller's own", async () => {
    const { ctx, clientOf } = await staffWorld();
    const issuer = await startIssuer();
    onTestFinished(() => void issuer.close());
    const access = await issuer.sign({ "cognito:groups": ["s:read"], username: crypto.randomUUID() });
    const client = clientOf(await oidcVerifier(ctx, issuer.config, "never")(access));
    const nameFrom = async (claims) => (await client.introduce({ idToken: await issuer.sign(claims) })).name;

    expect(await nameFrom({ name: "Someone Else", sub: "other" })).toBeUndefined();
    expect(await nameFrom({ name: "Expired", exp: 1 })).toBeUndefined();
    expect(await nameFrom({ email: "ada@example.org" })).toBe("ada@example.org");
    expect(await nameFrom({ given_name: "Ada\n", family_name: "King", email: "ada@example.org" })).toBe("Ada King");
  });
});
