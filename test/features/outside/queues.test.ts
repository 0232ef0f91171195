import { describe, expect, it, onTestFinished, vi } from "vitest";
import { verifyPurgeMessage } from "../../../lib/client-entry.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { deletingWorld } from "../../support/deleting.ts";
import { outsideWorld } from "./world.ts";

/** A store whose deployment has one queue. Its messages have the form of Lambda's records. */
async function queueWorld(options = {}) {
  const queue = { names: ["purges"], messages: [], failure: undefined };
  const send = async (_name, { body, attributes }) => {
    const entries = Object.entries(attributes).map(([name, stringValue]) => [name, { stringValue }]);
    if (!queue.failure) queue.messages.push({ body, messageAttributes: Object.fromEntries(entries) });
    return queue.failure;
  };
  const world = await deletingWorld({ queues: { namesFor: () => queue.names, send } });
  const { store } = world;
  const { secret } = await store.addDestination("index", { queue: "purges" }, options);
  return {
    ...world,
    queue,
    secret,
    erase: (...subjects) => store.forget({ subjects }, { approve: true }),
    take: () => queue.messages.splice(0).map((message) => verifyPurgeMessage(message, { secret })),
  };
}

describe("a queue destination", () => {
  it("is waited for until it acknowledges", async () => {
    const { store, erase, take } = await queueWorld();
    const request = await erase("user-1");
    expect(request.blocker).toMatchObject({ code: "destination_pending", waitsFor: ["index"] });
    expect(await store.destinations()).toMatchObject([
      { kind: "queue", queue: "purges", deferred: true, isAwaited: true },
    ]);

    await store.acknowledgePurge(take()[0], { count: 4 });

    expect((await store.waitFor(request)).status).toBe("complete");
    expect((await store.receipts(request))[0].receipt.verified.reported).toEqual([{ destination: "index", count: 4 }]);
  });

  it.each([
    ["queue_denied", { failure: "queue_denied" }],
    ["queue_not_granted", { names: [] }],
  ])("shows %s, and gets its call when that is mended", async (code, fault) => {
    const { store, queue, erase, take, rested } = await queueWorld();
    Object.assign(queue, fault);
    await expect(erase("user-1")).rejects.toMatchObject({ code: "destination_unavailable" });
    expect([(await store.destinations())[0].failure.code, take()]).toEqual([code, []]);

    Object.assign(queue, { failure: undefined, names: ["purges"] });
    await store.addDestination("index", { queue: "purges" });

    await rested((await store.requests()[Symbol.asyncIterator]().next()).value);
    expect(take()).toMatchObject([{ people: [{ handles: [await store.handleOf("user-1")] }] }]);
  });

  it("is sent again only the calls that it has not acknowledged, in a replay too", async () => {
    const { store, erase, take, rested } = await queueWorld({ identifiers: true });
    const { mark } = await store.recordCopy();
    const request = await erase(...Array.from({ length: 150 }, (_, index) => `user-${index}`));
    const replay = await store.replayPurges("index", { since: mark });
    const [first, ...lost] = take();
    await store.acknowledgePurge(first, { count: 1 });

    await store.resendPurges("index");

    await rested(request);
    const again = take();
    expect([again.length, again]).toEqual([3, expect.arrayContaining(lost)]);
    for (const purge of again) await store.acknowledgePurge(purge, { count: 1 });
    for (const each of [request, replay]) expect((await rested(each)).status).toBe("complete");
  });

  it("gets the longest identifiers in messages that SQS accepts", async () => {
    const { queue, erase, take } = await queueWorld({ identifiers: true });
    const people = Array.from({ length: 100 }, (_, index) => `${index}\uffff${"\\".repeat(1000)}`);
    await erase(...people);

    for (const { body } of queue.messages) {
      expect(body).not.toContain("\uffff");
      expect(Buffer.byteLength(body)).toBeLessThan(220_000);
    }
    expect(take().flatMap((purge) => purge.people.flatMap(({ identifiers }) => identifiers))).toEqual(people);
  });

  it("is refused unless it names a granted queue, and nothing else", async () => {
    const { store, queue } = await queueWorld();
    const codeOf = (...args) => store.addDestination(...args).catch(({ code }) => code);
    expect(await codeOf("new", { queue: "https://queue.example.com/1/purges" })).toBe("queue_not_granted");
    expect(await codeOf("new", { queue: "purges" }, { deferred: false })).toBe("invalid_input");
    expect(await codeOf("new", "https://example.com", { queue: "purges" })).toBe("invalid_input");
    expect(await codeOf("new", { queue: undefined })).toBe("invalid_input");
    queue.names.push("second");
    expect(await codeOf("index", { queue: "second" })).toBe("destination_exists");
    expect(await codeOf("index", "https://example.com")).toBe("destination_exists");
    expect((await store.destinations()).map(({ name }) => name)).toEqual(["index"]);
  });

  it("is refused in local mode", async () => {
    const { store } = await outsideWorld();
    await expect(store.addDestination("index", { queue: "purges" })).rejects.toMatchObject({
      code: "queue_not_granted",
      message: expect.stringContaining("on AWS"),
    });
  });
});

describe("verifyPurgeMessage", () => {
  it("refuses a message that is changed, bare, another destination's or too old", async () => {
    const { store, queue, secret, erase } = await queueWorld();
    await erase("user-1");
    const [message] = queue.messages;
    const other = await store.addDestination("other", { queue: "purges" });
    const withTime = (stringValue) => ({
      ...message,
      messageAttributes: { ...message.messageAttributes, "webhook-timestamp": { stringValue } },
    });

    const changed = { ...message, body: message.body.replace('"page":1', '"page":2') };
    for (const each of [changed, withTime("1"), withTime("soon")]) {
      expect(() => verifyPurgeMessage(each, { secret })).toThrow("not signed");
    }
    expect(() => verifyPurgeMessage(message, other)).toThrow("not signed");
    expect(() => verifyPurgeMessage({ body: message.body }, { secret })).toThrow("lacks the attributes");

    onTestFinished(() => void vi.useRealTimers());
    vi.setSystemTime(Date.now() + 13 * DAY);
    expect(verifyPurgeMessage(message, { secret }).page).toBe(1);
    vi.setSystemTime(Date.now() + 2 * DAY);
    expect(() => verifyPurgeMessage(message, { secret })).toThrow("more than 14 days");
    expect(verifyPurgeMessage(message, { secret, maxAgeDays: 30 }).page).toBe(1);
  });
});
