import { describe, expect, it } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import type { StoreEvent } from "../../../lib/features/history/event.ts";
import { listEvents } from "../../../lib/features/history/list-events.ts";
import { eventInWords } from "../../../lib/features/history/words.ts";
import { seqKey } from "../../../lib/storage/journal/entry.ts";
import { runCli } from "../../support/cli.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { connected } from "../transfer/fixtures.ts";

const all = (store, filter?) => collect<StoreEvent>(store.events(filter));
const told = (event) => `${event.kind} by ${event.by}: ${eventInWords(event, (time) => new Date(time).toISOString())}`;

async function setUp() {
  const product = await connected();
  const as = (principal: string) =>
    product.clientOf({ principal, grants: [{ store: "s", role: "owner" }], selfApproval: "as-owner" }).store("s");
  return { ...product, as };
}

describe("a store's events", () => {
  it("tell a Forget, a deletion pass, a cleanup, a backup and a restore apart", async () => {
    const { store, as, corrupt, rested } = await setUp();
    const chat = await store.save("chat", "tea");
    await store.save("summary", "likes tea", { dependencies: [chat] });
    await store.save("draft", "draft");
    await store.save("prices", "three crates");
    const asked = await as("ann").forget({ ids: ["chat"] });
    await as("bob").approve(asked);
    await rested(asked);
    await store.delete("draft");
    expect((await store.upkeep()).deletions).toEqual({ stored: 1, passes: [] });
    await rested(await as("cy").cleanup());
    await as("di").backup();
    corrupt("content", "three crates");
    await as("ed").restore("latest");

    const events = await all(store);

    expect(events.map(told)).toEqual(
      expect.arrayContaining([
        "restore by ed: Added 0 objects. Repaired 1 object.",
        "backup by di: Backed up 1 object.",
        "deletion by policy:deletes: Removed 1 revision.",
        expect.stringMatching(/^cleanup by cy: Repacked/),
        "forget by ann: Removed 2 revisions.",
      ]),
    );
    expect(events.map(({ seq }) => seq)).toEqual(events.map(({ seq }) => seq).sort((a, b) => b - a));
    const [forget] = await all(store, { kinds: ["forget"] });
    expect(forget).toMatchObject({ approvedBy: "bob", request: { id: asked.id }, pass: 1, hasReceipt: true });
    expect((await store.receipts(asked))[0].receipt.journal.commit.seq).toBe(forget.seq);
    expect(await all(store, { by: "bob" })).toEqual([forget]);
    expect((await all(store, { newGenerations: true })).map(({ kind }) => kind)).toEqual(["forget", "created"]);
    expect(await all(store, { from: forget.at, before: forget.at + 1 })).toContainEqual(forget);
    expect(await all(store, { before: 1 })).toEqual([]);
    expect((await store.upkeep()).deletions.stored).toBe(0);
  });

  it("say what each change of a setting was, and who made it", async () => {
    const { store, as } = await setUp();
    await store.save("chat/1", "tea", { about: ["one"] });
    await store.save("chat/2", "tea", { about: ["two"] });
    const hold = await as("ann").hold({ everything: true });
    await as("bob").releaseHold(hold.id);
    await as("cy").setRetention({ prefixes: [{ prefix: "chat/", period: "30d" }] }, { confirm: true });
    await as("di").setRetention({ prefixes: [{ prefix: "chat/", period: "2y" }] });
    await as("ed").scheduleBackups(24);
    await as("flo").configure({ verify: "all" });
    await as("gus").merge("one", "two");

    expect((await all(store)).map(told).reverse().slice(1)).toEqual([
      `hold by ann: Placed ${hold.id}, on the whole store.`,
      `hold by bob: Released ${hold.id}, on the whole store.`,
      "retention by cy: Ids that start with chat/: from no period to 30 days.",
      "retention by di: Ids that start with chat/: from 30 days to 2 years.",
      "settings by ed: Hours between backups: from none to 24.",
      "settings by flo: Verification: from written to all.",
      "people by gus: Merged two people.",
    ]);
  });

  it("are filtered and paged over the whole journal, with each given once", async () => {
    const { client, store } = await setUp();
    await store.save("note", "text");
    await store.forget({ ids: ["note"] }, { approve: true });
    for (let change = 1; change <= 1100; change++) await store.setLimits({ maxDecisions: change });

    const first = await client.call("listEvents", { store: "s", kinds: ["forget"] });
    expect(first).toEqual({ items: [], next: expect.any(Number) });
    expect(await all(store, { kinds: ["forget"] })).toHaveLength(1);
    const limits = (await all(store, { kinds: ["settings"] })).map(({ settings }) => settings[0].to);
    expect(limits).toEqual(Array.from({ length: 1100 }, (_, index) => 1100 - index));
  });

  it("can be read while the store's content is lost", async () => {
    const { ctx, store, content } = await setUp();
    await store.create();
    await store.setRetention({ prefixes: [{ prefix: "chat/", period: "30d" }] }, { confirm: true });
    await content.purge("images/s/");

    // A copy of the context has none of its caches.
    const { items } = await listEvents({ ...ctx }, "s", { limit: 1 });

    expect(told(items[0])).toContain("Ids with a forgotten or lost prefix: from no period to 30 days.");
  });

  it("come from the witness where the table was changed", async () => {
    const { store, journal } = await setUp();
    await store.create();
    for (const maxDecisions of [1, 2, 3]) await store.setLimits({ maxDecisions });
    const before = await all(store);
    const rows = journal.partitions.get("s");
    rows.set(seqKey(3), rows.get(seqKey(3)).replace('"maxDecisions":2', '"maxDecisions":9'));
    rows.delete(seqKey(2));

    expect(await all(store)).toEqual(before);
  });

  it("are on the command line, with what needs attention and the upkeep", async () => {
    const home = scratchFolder();
    const run = async (...args: string[]) => (await runCli(home, args)).stdout;
    await run("create", "s");
    await run("retention", "close", "s", "--yes");

    expect(await run("events", "s", "--kind", "retention")).toMatch(
      /Retention change by local-owner\n {2}The account closes/,
    );
    expect(await run("attention")).toBe("s  Account closing\n");
    expect(await run("sweeps", "s")).toMatch(/^Next sweep: 2/);
    expect(await run("upkeep", "s")).toMatch(/Last scrub +none yet/);
  });
});
