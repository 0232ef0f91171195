import { randomBytes, randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { connect } from "../../lib/index.ts";
import { suiteServer } from "../support/clients.ts";
import { type Fault, faultyProxy, halfAnswer } from "../support/faulty-proxy.ts";

const server = suiteServer();

/** One store, both through a faulty proxy and directly. */
async function twoWays() {
  const [proxy, name] = [await faultyProxy(server().url), randomUUID()];
  const open = async (url) => (await connect(url, { token: server().ownerToken })).store(name);
  return { proxy, store: await open(proxy.url), other: await open(server().url) };
}

/** The try takes effect, something else happens, and the answer is lost. */
const loseAnswerAfter =
  (meanwhile): Fault =>
  async ({ forward, response }) => {
    await forward();
    await meanwhile();
    response.destroy();
  };

/** The try is stuck on its way, and the client gives up on it. It reaches the server at `deliver`. */
function delayed() {
  const stuck = { deliver: undefined, fault: undefined };
  stuck.fault = async ({ forward, received, response }) => {
    await received();
    stuck.deliver = forward;
    response.destroy();
  };
  return stuck;
}

describe.each([
  ["at once", async () => {}],
  ["after a cleanup", (store) => store.cleanup()],
])("a repeat that comes %s", (when, settle) => {
  describe.each([
    ["a save", /save$/, "old", {}],
    ["a conditional save", /save$/, "old", { ifLatest: null }],
    ["a streamed save", /stream$/, randomBytes(2 ** 20 + 1), {}],
  ])("of %s", (_, path, content, options) => {
    describe.each([
      ["revives nothing that was deleted", (store) => store.delete("a"), undefined],
      ["replaces no newer save", (store) => store.save("a", "new"), "new"],
    ])("%s", (_, change, expected) => {
      // Once the bytes are gone, nothing shows whose write it was, and a conditional save must not claim another's.
      const isRefused = "ifLatest" in options && !expected && when === "after a cleanup";

      it("when it is the retry", async () => {
        const { proxy, store, other } = await twoWays();
        const meanwhile = async () => (await change(other)) && settle(other);
        proxy.plan(path, loseAnswerAfter(meanwhile));

        const answer = await store.save("a", content, options).catch((error) => error);
        expect(answer).toMatchObject(isRefused ? { code: "forgotten" } : { id: "a" });

        expect(proxy.keys(path)).toHaveLength(2);
        expect((await other.get("a"))?.text().slice(0, 9)).toBe(expected);
      });

      it("when it is the first try", async () => {
        const { proxy, store, other } = await twoWays();
        const stuck = delayed();
        proxy.plan(path, stuck.fault);
        await store.save("a", content, options);
        await change(other);
        await settle(other);

        expect(await stuck.deliver()).toMatchObject({ status: isRefused ? 410 : 200 });

        expect((await other.get("a"))?.text().slice(0, 9)).toBe(expected);
      });
    });
  });

  describe.each([["a"], [{ prefix: "a" }]])("of a delete of %j spares a newer save", (target) => {
    it.each(["old", "new"])("of %s content, when it is the retry", async (content) => {
      const { proxy, store, other } = await twoWays();
      await other.save("a", "old");
      const meanwhile = async () => (await other.save("a", content)) && settle(other);
      proxy.plan(/delete$/, loseAnswerAfter(meanwhile));

      expect(await store.delete(target)).toEqual({ deleted: 1 });

      expect((await other.get("a")).text()).toBe(content);
    });

    it("when it is the first try, and the retry found nothing", async () => {
      const { proxy, store, other } = await twoWays();
      const stuck = delayed();
      proxy.plan(/delete$/, stuck.fault);
      expect(await store.delete(target)).toEqual({ deleted: 0 });
      await other.save("a", "new");
      await settle(other);

      expect(await stuck.deliver()).toMatchObject({ status: 200 });

      expect((await other.get("a")).text()).toBe("new");
    });
  });

  it("of a save with ifLatest recognises its own write", async () => {
    const { proxy, store, other } = await twoWays();
    const first = await other.save("count", 1);
    proxy.plan(
      /save$/,
      loseAnswerAfter(() => settle(other)),
    );

    const second = await store.save("count", 2, { ifLatest: first });

    expect(await collect(other.list({ id: "count" }))).toMatchObject([first, second]);
  });

  it("of a save with ifLatest does not take a rival's equal write for its own", async () => {
    const { proxy, store, other } = await twoWays();
    const first = await other.save("count", 1);
    proxy.plan(/save$/, async ({ response }) => {
      await other.save("count", 2, { ifLatest: first });
      await settle(other);
      response.destroy();
    });

    await expect(store.save("count", 2, { ifLatest: first })).rejects.toMatchObject({ code: "not_latest" });
  });
});

it("get sends no key, and starts a broken download again", async () => {
  const { proxy, store } = await twoWays();
  const payload = randomBytes(2 ** 21);
  await store.save("video", payload);
  proxy.plan(/get$/, halfAnswer("cut"));
  proxy.plan(/download$/, halfAnswer("cut"));

  expect((await store.get("video")).bytes.equals(payload)).toBe(true);
  expect(proxy.keys(/get$/)).toEqual([undefined, undefined]);
});
