import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { connect } from "../../../lib/index.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { runCli } from "../../support/cli.ts";
import { scratchFolder } from "../../support/scratch.ts";

// Version 0.1 wrote this folder, with scripts/write-spellings-fixture.ts.
const FIXTURE = join(import.meta.dirname, "../../fixtures/former-spellings");
const { writtenAt } = JSON.parse(readFileSync(`${FIXTURE}.json`, "utf8"));

function copyOfFixture() {
  const home = join(scratchFolder(), "home");
  cpSync(FIXTURE, home, { recursive: true });
  return home;
}

async function open(home = copyOfFixture()) {
  const age = Math.min(0, Date.now() - writtenAt);
  const client = await connect(home, { clock: { ...systemClock, now: () => Date.now() - age } });
  onTestFinished(() => client.close());
  return client.store("sample");
}

const idsOf = async (items) => (await collect(items)).map(({ id }) => id).sort();

const FOUND: [string, string[]][] = [
  ["Sample Person <named@example.org>", ["named/bare", "named/display"]],
  ["invisible@\u200bexample.org", ["invisible"]],
  ["stop@example.org.", ["stop"]],
  ["domain@bücher.example", ["domain/ascii", "domain/unicode"]],
  ["domain@xn--bcher-kva.example", ["domain/ascii", "domain/unicode"]],
  ["0e980097-59fd-4047-b609-366c6d5bb1b3", ["uuid/lower", "uuid/upper"]],
  ["{0E980097-59FD-4047-B609-366C6D5BB1B3}", ["uuid/lower", "uuid/upper"]],
  ["+14155550123", ["phone/plain", "phone/spaced"]],
  ["tel:+1-415-555-0126", ["aliased"]],
];

describe("people saved under the former spelling rule", { timeout: 120_000 }, () => {
  it.each(FOUND)("are exported, held and erased as %j", async (subject, ids) => {
    const store = await open();
    const before = await idsOf(store.list());
    const { revisions, withheld } = await store.exportPerson(subject);
    expect([await idsOf(revisions), withheld]).toEqual([ids, []]);

    const hold = await store.hold({ subject });
    expect((await store.preview({ ids })).counts).toMatchObject({ revisions: 0, held: ids.length });
    await store.releaseHold(hold);

    await store.forget({ subject }, { approve: true });
    const after = await idsOf(store.list());
    expect(before.filter((id) => !after.includes(id) && !id.startsWith("forgetgate/"))).toEqual(ids);
    expect((await store.person(subject)).status).toBe("erased");
    await expect(store.save("late", "", { about: [subject] })).rejects.toMatchObject({ code: "subject_erased" });
  });

  it("count as erased under an alias", async () => {
    const store = await open();
    const { mark: since } = await store.recordCopy();

    await store.forget({ subject: "user-1" }, { approve: true });

    expect(await store.erasedAmong(["+14155550123", "+14155550126"], { since })).toEqual(["+14155550126"]);
  });

  it("cannot enter a newer store of the same name and keys, in which erasedAmong tries no former spelling", async () => {
    const [home, folder] = [join(scratchFolder(), "home"), join(scratchFolder(), "export")];
    await (await open()).export(folder);
    await (await connect(home)).close();
    cpSync(join(FIXTURE, "keys"), join(home, "keys"), { recursive: true });

    await expect((await open(home)).import(folder)).rejects.toMatchObject({ code: "reserved_id" });
  });

  it.each(["held@xn--bcher-kva.example", "1e980097-59fd-4047-b609-366c6d5bb1b3", "+14155550124"])(
    "stay held as %j, with what is saved since",
    async (subject) => {
      const store = await open();
      await store.save("since", "text", { about: [subject] });

      expect(await store.holds({ subject })).toHaveLength(1);
      expect((await store.preview({ subject })).people).toMatchObject([{ outcome: "held", removed: 0, held: 2 }]);
    },
  );

  it.each([
    "erased@xn--bcher-kva.example",
    "2e980097-59fd-4047-b609-366c6d5bb1b3",
    "+14155550125",
    "Sample Person <erased@example.org>",
  ])("stay barred as %j until they are readmitted", async (who) => {
    const store = await open();

    await expect(store.save("late", "", { about: [who] })).rejects.toMatchObject({ code: "subject_erased" });
    expect(await store.person(who)).toMatchObject({ status: "erased", entries: [{ people: [{ outcome: "erased" }] }] });

    await store.alias("user-9", [who], { readmit: true });
    await store.save("again", "", { about: [who] });
    expect(await idsOf(store.about("user-9"))).toEqual(["again"]);
  });

  it("are found by the plain spelling once something new is saved under the unusual one", async () => {
    const store = await open();
    await store.save("since", "text", { about: ["stop@example.org."] });

    expect(await idsOf(store.about("stop@example.org"))).toEqual(["since", "stop"]);
  });

  it("each get what is saved under their own spelling, so that their aliases reach it", async () => {
    const store = await open();
    const lower = "0e980097-59fd-4047-b609-366c6d5bb1b3";
    const upper = lower.toUpperCase();
    await store.alias(upper, ["upper@example.org"]);

    await store.saveMany([
      { id: "since/lower", content: "text", about: [lower] },
      { id: "since/upper", content: "text", about: [upper] },
    ]);

    expect(await idsOf(store.about("upper@example.org"))).toEqual(["since/upper", "uuid/upper"]);
    await store.merge(upper, lower);
    expect(await idsOf(store.about("upper@example.org"))).toHaveLength(4);
  });

  it.each([[[]], [["next"]]])("pass a number on while their erasure is held, and it then has %j", async (saved) => {
    const store = await open();
    const phone = "+14155550124";
    const request = await store.forget({ subject: phone }, { approve: true });
    await store.alias(phone, ["user-9"]);

    await store.unalias(phone);
    for (const id of saved) await store.save(id, "text", { about: [phone] });
    for (const hold of await store.holds({ subject: "user-9" })) await store.releaseHold(hold);
    await store.waitFor(request.id, { until: ({ status }) => status === "complete" });

    expect((await store.person("user-9")).status).toBe("erased");
    expect((await store.person(phone)).status).toBe(saved.length > 0 ? "present" : "unknown");
    expect(await idsOf(store.about(phone))).toEqual(saved);
  });

  it("are followed up if an erasure of that time missed them", async () => {
    const store = await open();
    expect((await store.person("missed@example.org")).status).toBe("not-found");

    const { followUps } = await store.alias("user-2", ["missed@example.org"]);
    await store.waitFor(followUps[0], { approve: true });

    expect((await store.person("user-2")).status).toBe("erased");
  });

  it("are erased by the CLI, which passes on each spelling as it was typed", async () => {
    const home = copyOfFixture();
    const typed = ["named@example.org", ...FOUND.map(([subject]) => subject)];

    const erased = await runCli(home, ["erase", "sample", ...typed.flatMap((who) => ["--subject", who]), "--yes"]);

    expect([erased.code, erased.stdout]).toEqual([0, expect.stringContaining("7 erased")]);
    const left = (await idsOf((await open(home)).list())).filter((id) => !id.startsWith("forgetgate/"));
    expect(left).toEqual(["held/domain", "held/phone", "held/uuid", "missed"]);
  });
});
