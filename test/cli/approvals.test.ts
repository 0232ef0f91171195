import { describe, expect, it } from "vitest";
import { approveAll } from "../../lib/cli/dialogs/bulk-approval.ts";
import { eraseEverywhere } from "../../lib/cli/dialogs/erase-everywhere.ts";
import { Session } from "../../lib/cli/input/session.ts";
import { explanationLines } from "../../lib/cli/output/explanation-lines.ts";
import { TakenStreams } from "../../lib/cli/output/taken-streams.ts";
import { connect } from "../../lib/index.ts";
import { runCli } from "../support/cli.ts";
import { suiteServer } from "../support/clients.ts";

/** Someone at a terminal, who does each of `meanwhile` while a question is open, and then says yes. */
class Approver extends Session {
  screens = [""];
  meanwhile: (() => Promise<unknown>)[] = [];
  note(...lines: string[]) {
    this.screens[this.screens.length - 1] += `${lines.join("\n")}\n`;
  }
  result() {}
  async confirm() {
    await this.meanwhile.shift()?.();
    return this.screens.push("") > 0;
  }
}

describe("approving from the command line", { timeout: 120_000 }, () => {
  const server = suiteServer();
  const options = () => ({ home: server().runtime.dir });
  const run = (line: string) => runCli(options().home, line.split(" "));
  const accept = (store, stream, root) =>
    store.accept(stream, { roots: [root], purpose: "p", key: "1", actor: "a", reason: "r", expected: null });

  /** A store in which the stream "reviewed" has accepted a note about a person named after the store. */
  async function storeWithStream(name: string) {
    const store = (await connect(server().url, { token: server().ownerToken })).store(name);
    await accept(store, "reviewed", await store.save("note", "a", { about: [name] }));
    await accept(store, "bystander", await store.save("other", "b"));
    return store;
  }

  it.each([
    ["forget", () => "forget forget --id note"],
    ["erase", () => "erase erase --subject erase"],
    ["everywhere", () => "erase --all-stores --where-present --subject everywhere"],
    ["approve", async (store) => `approve ${(await store.forget({ ids: ["note"] })).id}`],
    ["register", async (store) => `register approve register ${(await store.forget({ ids: ["note"] })).id}`],
  ])("names the streams that it takes unasked: %s", async (name, command) => {
    const store = await storeWithStream(name);

    const { code, stdout } = await run(`${await command(store)} --yes`);

    expect(stdout).toContain("takes 1 stream with every decision:\n  stream reviewed\n");
    expect([code, stdout.includes("bystander")]).toEqual([0, false]);
  });

  it("names a stream that goes only when a hold is released, in JSON too", async () => {
    const store = await storeWithStream("held");
    await store.hold({ id: "note" });

    const { stderr, json } = await run("forget held --id note --yes --json");

    expect(json()).toMatchObject({ status: "held", streams: ["reviewed"] });
    expect(stderr).toContain("1 of them when a hold is released");
  });

  it("leaves a redaction that reaches a stream for an approver", async () => {
    const store = await storeWithStream("redact");
    const message = await store.messages.record({ kind: "invitation", to: "ada@example.org", body: "Hi" });
    const { items } = await store.preview({ subject: "ada@example.org" });
    const { name, revision } = items.find((item) => item.name.startsWith("forgetgate/personal/"));
    await accept(store, "outbox", { id: name, revision });

    const { code, stdout } = await run(`redact redact ${message.id} --reason subject-request --yes`);

    expect([code, stdout]).toEqual([1, expect.stringMatching(/awaits approval[\s\S]*1 stream/)]);
    expect(await store.history("outbox")).toHaveLength(1);
  });

  it("names the streams in a preview whose list is cut", async () => {
    const store = await storeWithStream("cut");

    const lines = explanationLines(await store.preview({ ids: ["note"] }, { limit: 1 }), 1);

    expect(lines).toContain("  stream reviewed");
  });

  it("asks again about many requests when a hold is released during the question", async () => {
    const store = await storeWithStream("bulk");
    const hold = await store.hold({ subject: "bulk" });
    const requests = [await store.forget({ subject: "bulk" }), await store.forget({ ids: ["other"] })];
    const approver = new Approver(options);
    approver.meanwhile = [() => store.releaseHold(hold)];

    const decided = await approveAll(approver, store, requests, { taken: new TakenStreams(approver) });

    const [first, second] = approver.screens;
    expect(first).toContain("0 revisions, 0 selections and 0 streams now, and 4 held items on release");
    expect(second).toMatch(/1 request has changed:\n\S+ +2 revisions, 1 selection and 1 stream\n/);
    for (const { id } of decided) expect((await store.waitFor(id)).status).toBe("complete");
  });

  it("asks again about a store whose hold is released during the question about all stores", async () => {
    const store = await storeWithStream("all");
    const hold = await store.hold({ subject: "all" });
    const approver = new Approver(options);
    approver.meanwhile = [() => store.releaseHold(hold)];

    await eraseEverywhere(approver, { subject: ["all"], wherePresent: true });

    expect(approver.screens[0]).toMatch(/all +held/);
    expect(approver.screens[1]).toContain("This removes 2 revisions, 1 selection and 1 stream");
    expect((await store.person("all")).status).toBe("erased");
  });
});
