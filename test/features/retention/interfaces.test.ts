import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { connect } from "../../../lib/index.ts";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { runCli } from "../../support/cli.ts";
import { describeClients, suiteFolder, suiteServer } from "../../support/clients.ts";

const agreement = {
  title: "Sample 示例",
  text: "نص تجريبي",
  signers: [{ name: "Sample Signer", address: "signer@example.com" }],
};

async function linesOf(lines: AsyncIterable<string>) {
  const parsed = [];
  for await (const line of lines) parsed.push(JSON.parse(line));
  return parsed;
}

describeClients("retention", ({ client, newStore }) => {
  it("changes settings only once a shortening is confirmed, and audits and checks them", async () => {
    const store = newStore();
    await store.save("chat/1", "hello");
    const changes = { documents: "7y", prefixes: [{ prefix: "chat/", period: "90d" }] };
    expect(await store.setRetention(changes)).toMatchObject({ applied: false, outlook: { artifacts: 0 } });
    expect(await store.setRetention(changes, { confirm: () => false })).toMatchObject({ applied: false });
    await expect(store.checkRetention()).rejects.toMatchObject({ code: "no_retention" });

    await store.setRetention(changes, { confirm: true });
    expect(await store.retention()).toEqual({ ...changes, demo: false });
    expect(await store.retentionHistory()).toMatchObject([{ settings: changes }]);
    const check = await store.checkRetention();
    expect(check.passed).toBe(true);
    expect(await store.retentionChecks()).toContainEqual(check);
  });

  it("sweeps more stores than one call takes", async () => {
    const closedAt = Date.now() - 31 * DAY;
    const stores = Array.from({ length: 26 }, newStore);
    const names = [];
    for (const store of stores) {
      names.push((await store.create()).store);
      await store.setRetention({ closedAt }, { confirm: true });
    }
    for (const dryRun of [true, false]) {
      expect((await client().sweep({ dryRun })).map(({ store }) => store)).toEqual(expect.arrayContaining(names));
    }
  });

  it("downloads records that are too large for one answer, with their trails", async () => {
    const store = newStore();
    const ids = [];
    for (let count = 0; count < 12; count++) {
      ids.push((await store.documents.create({ ...agreement, text: "文".repeat(200_000) })).id);
    }
    await store.documents.void(ids[0]);
    await store.messages.record({ kind: "notice", to: "signer@example.com", body: "Sample notice" });

    const lines = await linesOf(store.downloadRecords());
    expect(lines[0]).toMatchObject({ type: "start", publicKeys: await client().publicKeys() });
    expect(lines.slice(1, 13).map(({ id }) => id)).toEqual(ids.sort());
    expect(lines.find(({ state }) => state === "void").trail.map(({ kind }) => kind)).toEqual(["created", "void"]);
    expect(lines.slice(13)).toMatchObject([
      { personal: { body: "Sample notice" } },
      { type: "end", documents: 12, messages: 1 },
    ]);
  });
});

describe("retention over HTTP", () => {
  const server = suiteServer();

  it("lets an auditor look, and only an admin of the store change, sweep or download", async () => {
    const { url, ownerToken } = server();
    await (await connect(url, { token: ownerToken })).store("acme").create();
    const as = async (role: "audit" | "admin") =>
      connect(url, {
        token: await issueLocalToken(server().runtime.ctx, { subject: role, grants: [`acme:${role}`], seconds: 600 }),
      });
    const [auditor, admin] = [await as("audit"), await as("admin")];
    const store = auditor.store("acme");
    expect(await store.retention()).toMatchObject({ prefixes: [] });
    for (const call of [
      () => store.setRetention({ demo: true }),
      () => store.sweep(),
      () => linesOf(store.downloadRecords()),
      () => admin.sweep(),
    ]) {
      await expect(call()).rejects.toMatchObject({ category: "forbidden" });
    }
    expect(await linesOf(admin.store("acme").downloadRecords())).toHaveLength(2);
  });
});

describe("forgetgate retention and sweep", () => {
  const folder = suiteFolder();

  it("sets periods, downloads the records, closes the account and sweeps it", { timeout: 120_000 }, async () => {
    const home = join(folder(), "home");
    const run = (...args: string[]) => runCli(home, args);
    const then = () => Date.now() - 31 * DAY;
    const client = await connect(home, { clock: { ...systemClock, now: then } });
    await client.store("acme").documents.void(await client.store("acme").documents.create(agreement));
    const { id } = await client.store("lapsed").documents.create(agreement);
    await client.store("lapsed").documents.void(id);
    await client.store("lapsed").setRetention({ closedAt: then() }, { confirm: true });
    await client.close();

    expect(await run("retention", "set", "acme", "--documents", "6mo")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("under a year"),
    });
    expect(await run("retention", "set", "acme", "--documents", "7y")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--yes"),
    });
    const set = await run("retention", "set", "acme", "--documents", "7y", "--prefix", "a=b/=90d", "--yes", "--json");
    expect(set.json()).toEqual({ documents: "7y", prefixes: [{ prefix: "a=b/", period: "90d" }], demo: false });

    const file = join(folder(), "records.jsonl");
    expect((await run("retention", "download", "acme", file)).stdout).toContain("1 document and 0 messages");
    expect(readFileSync(file, "utf8")).toContain(agreement.text);
    expect(statSync(file).mode & 0o077).toBe(0);

    const closed = await run("retention", "close", "acme", "--on", "2020-01-01", "--yes", "--json");
    expect(closed.stderr).toContain("Due: nothing");
    const [, stated] = /From (\S+), finished documents/.exec(closed.stderr);
    expect(Date.parse(stated)).toBeGreaterThan(Date.now() + 29 * DAY);
    expect((await run("retention", "download", "acme", `${file}.late.jsonl`)).code).toBe(0);

    expect((await run("retention", "download", "lapsed", `${file}.zip`)).code).toBe(3);
    expect(existsSync(`${file}.zip`)).toBe(false);
    expect((await run("sweep", "--dry-run")).stdout).toMatch(new RegExp(`${id} .* closure[^]*dry run`));
    expect((await run("sweep", "acme", "--json")).json()).toMatchObject([{ store: "acme", requests: [] }]);
    expect((await run("sweep", "--json")).json()).toMatchObject([
      { store: "lapsed", requests: [{ status: "complete" }] },
    ]);
    expect(await run("retention", "check", "acme")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("passed"),
    });
  });
});
