import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Client, connect, type StoreClient, verifyJournal, verifyReceipt } from "../../../lib/index.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";

const FIXTURES = fileURLToPath(new URL("../../fixtures", import.meta.url));
const homes = readdirSync(FIXTURES).filter((name) => /^home-\d+$/.test(name));

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

describe.each(homes)("the data folder %s", (name) => {
  const expected = JSON.parse(readFileSync(join(FIXTURES, `${name}.json`), "utf8"));
  const copy = mkdtempSync(join(tmpdir(), "forgetgate-released-"));
  let client: Client;
  let store: StoreClient;

  const age = Date.now() - expected.writtenAt;
  async function open(tuning = {}) {
    client = await connect(copy, { tuning, clock: { ...systemClock, now: () => Date.now() - age } });
    store = client.store("sample");
  }

  beforeAll(async () => {
    cpSync(join(FIXTURES, name), copy, { recursive: true });
    await open();
  });
  afterAll(() => client.close().finally(() => rmSync(copy, { recursive: true })));

  it("has every byte of its store and its backup", async () => {
    expect((await store.manifest()).id).toBe(expected.manifest);
    const read = await store.readMany(expected.artifacts, { rebind: true });
    expect(read.map(({ bytes }) => sha256(bytes))).toEqual(expected.artifacts.map((artifact) => artifact.sha256));
    expect((await store.history("review")).map(({ action }) => action)).toEqual(["accept", "withdraw"]);
    expect(await store.check({ deep: true })).toMatchObject({ intact: true });
    expect(await store.check({ deep: true, backup: expected.backup })).toMatchObject({ intact: true });
  });

  it("still knows what was forgotten, and proves it", async () => {
    await expect(store.read(expected.forgotten, { rebind: true })).rejects.toMatchObject({ code: "forgotten" });
    await expect(store.save("new", "", { about: ["erased@example.com"] })).rejects.toMatchObject({
      category: "refused",
    });
    const keys = await client.publicKeys();
    const [{ jws }] = await store.receipts(expected.erasure);
    const receipt = await verifyReceipt(jws, keys);
    expect(await verifyJournal(store.exportJournal(), keys, receipt)).toMatchObject({ store: "sample" });
    expect(await all(store.register({ ticket: "SAMPLE-1" }))).toHaveLength(1);
  });

  it("has its people, holds, destinations, periods and documents", async () => {
    expect((await all(store.about("kept@example.com"))).map(({ id }) => id)).toContain("packed/Ö");
    expect(await store.holds()).toHaveLength(1);
    expect(await store.destinations()).toMatchObject([{ name: "warehouse" }]);
    // From format 5 on, the download of a PDF is an outside copy too.
    const kinds = [...(expected.register ? ["document"] : []), "manual", "manual"];
    expect((await all(store.copies())).map(({ kind }) => kind).sort()).toEqual(kinds);
    expect(JSON.stringify(await store.retention())).toMatch(/7y.*cache\//);
    expect(await store.retentionChecks()).toMatchObject([{ passed: true }]);
    const verdictOn = async (id) => client.verify({ code: (await store.documents.get(id)).certificate.code });
    expect((await verdictOn(expected.documents.sealed)).status).toBe("matches");
    expect((await verdictOn(expected.documents.redacted)).status).toBe("redacted");
    expect(sha256(await store.documents.pdf(expected.documents.sealed))).toBe(expected.documents.pdf);
  });

  if (expected.eventful)
    it("has its stubs, its order of saves, its held request and its bundle", async () => {
      const { held, hold, order, invoice } = expected.eventful;
      const eventful = client.store("eventful");
      const text = async (id) => (await eventful.read(await eventful.latest(id))).text();
      await expect(eventful.read(order, { rebind: true })).rejects.toMatchObject({ code: "lost" });
      expect((await eventful.read(invoice, { rebind: true })).text()).toBe("Invoice");
      expect([await eventful.latest("consent"), await text("skewed"), await text("counter")]).toEqual([
        undefined,
        "Later",
        "14",
      ]);
      expect(await eventful.retention()).toMatchObject({ closedAt: expect.any(Number) });

      await eventful.releaseHold(hold);
      expect((await eventful.waitFor(held)).status).toBe("complete");
      const report = await eventful.restoreFrom(join(FIXTURES, `${name}-bundle`), { salvage: true });

      expect(report).toMatchObject({ added: 0, repaired: 1 });
      expect([await text("order"), await text("case/file"), await eventful.latest("consent")]).toEqual([
        "Order text",
        "Newer",
        undefined,
      ]);
    });

  if (expected.people)
    it("has its merges, unaliases, attributions, bars, lists and access requests", async () => {
      const { list, erasure, access } = expected.people;
      const people = client.store("people");
      const about = async (who) => (await all(people.about(who))).map(({ id }) => id);
      const status = async (name) => (await people.person(`${name}@example.com`)).status;

      expect([await about("guest@example.com"), await about("+14155550123")]).toEqual([
        ["order", "profile", "scan"],
        ["call"],
      ]);
      expect(await Promise.all(["erased", "missed", "released"].map(status))).toEqual([
        "erased",
        "not-found",
        "unknown",
      ]);
      expect((await people.preview({ subject: "user-1" })).counts.revisions).toBe(0);
      const { bytes } = await people.listWithOutcomes(erasure, Buffer.from(list));
      expect(Buffer.from(bytes).toString()).toMatch(/erased@example.com,erased/);
      expect(await all(people.register({ ticket: "SAMPLE-2" }))).toMatchObject([
        { request: { id: access, status: "open" } },
      ]);
    });

  if (expected.everyday)
    it("has its deletes, their causes, its later lives and its conditional saves", async () => {
      const { removed, hold } = expected.everyday;
      const everyday = client.store("everyday");
      const texts = async () =>
        (await everyday.getMany(["again", "held", "recent", "counter"])).map((each) => each?.text());
      expect(await texts()).toEqual(["Saved twice", undefined, undefined, "2"]);
      expect(await everyday.rebind([removed])).toEqual([{ status: "forgotten" }]);
      await expect(everyday.save("upgraded", "Text of upgraded")).rejects.toMatchObject({ code: "forgotten" });

      await everyday.save("counter", "3", { ifLatest: await everyday.get("counter") });
      await everyday.releaseHold(hold);
      await everyday.cleanup();
      expect(await texts()).toEqual(["Saved twice", undefined, undefined, "3"]);
      const counts = (await all(everyday.requests())).flatMap(({ results }) =>
        results.map((each) => each.counts.revisions),
      );
      expect(counts.filter(Boolean)).toEqual([2, 2]);
    });

  if (expected.outside)
    it("has its marks, its statement, what can be rebuilt, and its call that awaits an acknowledgement", async () => {
      const { mark, waiting, ticket, statement, erasure } = expected.outside;
      const outside = client.store("outside");
      const asked = ["stranger", "user-2", "user-1"];
      expect(await outside.erasedAmong(asked, { since: mark })).toEqual(["stranger", "user-1"]);
      expect(await all(outside.restores())).toMatchObject([{ jws: statement }]);
      expect(await all(outside.rebuildable(erasure))).toMatchObject([{ inputs: [{ id: "note/user-2" }] }]);

      await outside.acknowledgePurge({ ticket }, { count: 2 });
      await outside.waitFor(waiting);
      const [{ receipt }] = await outside.receipts(waiting);
      expect(receipt.verified.reported).toEqual([{ destination: "slow", count: 2 }]);
    });

  if (expected.register)
    it("has its kept tickets, its reason code, its search and its staff names", async () => {
      const { searched, rejected, named, erased } = expected.register;
      const register = client.store("register");
      expect(await client.staffNames([named, erased])).toEqual(new Map([[named, "Sample Approver"]]));
      expect(await register.holds()).toMatchObject([{ reference: "CASE-7" }]);
      expect(await all(register.register({ ticket: "DSR-1" }))).toMatchObject([
        { ticket: "DSR-1", request: { id: rejected, endReason: "wrong-scope" } },
      ]);

      const undeclared = (await register.found(searched)).hits.filter(({ reached }) => !reached);
      expect(undeclared).toMatchObject([{ name: "draft" }]);
      await register.waitFor(await register.approve(await register.includeHits(searched, undeclared)));
      const left = await register.getMany(["profile", "draft", "case"]);
      expect(left.map((each) => each?.text())).toEqual([undefined, undefined, "Evidence"]);
    });

  if (expected.aged)
    it("has its runs, indexes, holes and shared backups", async () => {
      await client.close();
      await open({ wholeReadBytes: 0 });
      const aged = client.store("aged");
      const [{ jws }] = await aged.receipts(expected.aged.erasure);
      const { image } = (await verifyReceipt(jws, await client.publicKeys())).verified;

      expect(image.bytesRead).toBeLessThan(image.bytes);
      expect([(await aged.manifest()).id, (await aged.scrub()).passed]).toEqual([expected.aged.manifest, true]);
      const { results } = await aged.forget({ subject: "user-1" }, { approve: true });
      expect(results[0].counts.revisions).toBe(expected.aged.reach);
      expect(await aged.restore("latest")).toMatchObject({ added: 0, repaired: 0 });
      await client.close();
      await open();
    });

  it("keeps its requests when the tables are lost after it was opened", async () => {
    const listed = async () => (await all(store.requests())).map(({ id, status }) => [id, status]);
    const before = await listed();
    await client.close();
    rmSync(join(copy, "tables"), { recursive: true });
    await open();

    expect(await listed()).toEqual(before);
    expect(before).toContainEqual([expected.awaiting, "awaiting"]);
    expect(await all(store.register({ ticket: "SAMPLE-1" }))).toHaveLength(1);
  });

  it("finishes the Forget that was waiting, and restores from the renewed backup", async () => {
    const { status, results } = await store.waitFor(expected.awaiting, { approve: true });
    expect({ status, removed: results[0].counts.revisions }).toEqual({ status: "complete", removed: 1 });
    expect(await store.restore("latest")).toMatchObject({ added: 0, dropped: 0 });
  });
});
