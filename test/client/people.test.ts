import { describe, expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { connect } from "../../lib/index.ts";
import { issueLocalToken } from "../../lib/kernel/access/local-tokens.ts";
import { describeClients, suiteFolder, suiteServer } from "../support/clients.ts";

const ADA = "ada@example.org";

describeClients("people", ({ newStore }) => {
  const folder = suiteFolder();

  it("do not come back with a backup from before their erasure", async () => {
    const store = newStore();
    await store.alias("user-1", [ADA]);
    await store.save("chat", "hello", { about: [ADA] });
    await store.save("other", "stays", { about: ["user-2"] });
    await store.backupTo(`${folder()}/old`);
    await store.forget({ subject: ADA }, { approve: true });

    await expect(store.restoreFrom(`${folder()}/old`)).rejects.toMatchObject({ category: "refused" });
    await store.restoreFrom(`${folder()}/old`, { salvage: true });

    expect((await collect(store.list())).map(({ id }) => id)).toEqual([
      expect.stringMatching(/^forgetgate\/subject\//),
      "other",
    ]);
    for (const who of ["user-1", ADA]) expect((await store.person(who)).status).toBe("erased");
  });

  it("get no co-signer's data in their export, unless it is asked for", async () => {
    const store = newStore();
    const signers = [
      { name: "Ada Sample", address: ADA },
      { name: "CANARY Cosigner", address: "canary@example.org" },
    ];
    const document = await store.documents.create({ title: "Lease", text: "Sample terms", signers });
    for (const [index, { id }] of document.signers.entries()) {
      const particulars = { typedName: signers[index].name };
      await store.documents.record(document, { kind: "signed", signer: id, method: "typed", particulars });
    }
    await store.documents.finish(document, { outcome: "completed" });
    await store.messages.record({ kind: "notice", to: signers[1].address, body: "CANARY", document: document.id });
    await store.save("own", "hello", { about: [ADA] });
    const textOf = async ({ revisions }) => (await store.readMany(revisions)).map((each) => each.text()).join();

    const plain = await store.exportPerson(ADA);

    expect(await textOf(plain)).toBe("hello");
    expect(plain.withheld).not.toEqual([]);
    expect(await textOf(await store.exportPerson(ADA, { includeShared: true }))).toContain("CANARY");
  });

  it("are approved in bulk beside a request that was read before it had a preview", async () => {
    const store = newStore();
    await store.save("chat", "hello", { about: [ADA] });
    const [early, ready] = [await store.forget({ subject: "user-2" }), await store.forget({ subject: ADA })];

    const decided = await store.approveMany([{ ...early, preview: undefined }, ready]);

    expect(decided).toMatchObject([{ error: { code: "effect_changed" } }, { request: { id: ready.id } }]);
    expect((await store.waitFor(ready)).status).toBe("complete");
  });

  it("have a download of their documents listed as an outside copy", async () => {
    const store = newStore();
    await store.documents.create({ title: "Lease", text: "Sample terms", signers: [{ name: "Ada", address: ADA }] });

    await collect(store.downloadRecords());

    expect(await collect(store.copies())).toMatchObject([{ kind: "document", generation: 1 }]);
  });

  it("are saved about, exported, held, erased, looked up and readmitted", async () => {
    const store = newStore();
    const chat = await store.save("chat", "hello", { about: ["user-1"] });
    await store.alias("user-1", [ADA]);
    await store.save("recording", new Uint8Array(2 ** 20 + 1), { about: [ADA] });
    await store.derive("summary", [chat], () => "hi");
    const { copy, revisions } = await store.exportPerson(ADA);
    expect(copy).toBeDefined();
    expect((await store.readMany(revisions)).map(({ size }) => size)).toEqual([5, 2 ** 20 + 1, 2]);
    const hold = await store.hold({ id: "chat" });

    const request = await store.forget({ subject: ADA }, { reason: "Asked by mail", approve: true });
    expect(await store.registerEntry(request)).toMatchObject({
      reason: "Asked by mail",
      people: [{ outcome: "partly", removed: 2, held: 1 }],
    });
    await store.releaseHold(hold);

    expect((await store.waitFor(request)).status).toBe("complete");
    expect(await store.person(ADA)).toMatchObject({
      status: "erased",
      entries: [{ people: [{ removed: 3 }] }, { answer: { exported: 3 } }],
    });
    await expect(store.save("late", "x", { about: [ADA] })).rejects.toMatchObject({ code: "subject_erased" });
    await store.readmit(ADA, { ownPerson: true });
    await store.save("new", "x", { about: [ADA] });
    expect(await collect(store.about(ADA))).toMatchObject([{ id: "new" }]);
  });

  it("are decided on in bulk, where one refusal holds up no other", async () => {
    const store = newStore();
    const people = ["a", "b", "c", "d", "e"];
    await store.saveMany(people.map((who) => ({ id: who, content: who, about: [who] })));
    const requests = await Promise.all(people.map((subject) => store.forget({ subject })));
    await store.rejectMany([requests[0]]);
    await store.cancelMany([requests[1]]);

    const decided = await store.approveMany(requests);

    expect(decided.map((item) => item.error?.code)).toEqual(["wrong_status", "wrong_status", ...Array(3)]);
    for (const request of requests.slice(2)) expect((await store.waitFor(request)).status).toBe("complete");
    expect((await store.status()).generation).toBe(2);
    expect(await collect(store.register({ open: true }))).toEqual([]);
    expect((await store.exportRegister()).trim().split("\r\n")).toHaveLength(6);
  });
});

describe("a caller with roles in some stores", () => {
  const server = suiteServer();

  it("erases a person only there, and cannot decide on another store's request", async () => {
    const { url, ownerToken, runtime } = server();
    const owner = await connect(url, { token: ownerToken });
    for (const name of ["a", "b", "c"])
      await owner.store(name).save("chat", "x", { about: [name === "b" ? "bob" : ADA] });
    const foreign = await owner.store("c").forget({ subject: ADA });
    const grants = ["a:request", "a:approve", "b:request", "c:read"];
    const token = await issueLocalToken(runtime.ctx, { subject: "officer", grants, seconds: 600 });
    const officer = await connect(url, { token });

    const everywhere = await officer.forgetEverywhere(ADA);
    const own = await officer.store("a").waitFor(everywhere.items[0].request);

    expect(everywhere).toMatchObject({ items: [{ store: "a" }, { store: "b" }], everyStore: false });
    expect((await officer.forgetEverywhere(ADA, { wherePresent: true })).items).toMatchObject([{ store: "a" }]);
    expect(await officer.store("a").approveMany([foreign, own])).toMatchObject([
      { error: { code: "unknown_request" } },
      { error: { code: "second_person" } },
    ]);
  });
});
