import Papa from "papaparse";
import { describe, expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { connect } from "../../lib/index.ts";
import { issueLocalToken } from "../../lib/kernel/access/local-tokens.ts";
import { DAY } from "../../lib/kernel/common/time.ts";
import { describeClients, suiteServer } from "../support/clients.ts";

const ADA = "ada@example.org";
const PHONE = "+14155550123";
const nothing = () => {};
const idsOf = (items) => items.map(({ id }) => id);

describeClients("an access request", ({ newStore }) => {
  async function chatStore() {
    const store = newStore();
    await store.alias("user-1", [ADA, PHONE]);
    await store.save("own", "hello", { about: ["user-1"] });
    const first = await store.save("group/CANARY-1", "harmless", { about: ["user-1", "user-2"] });
    await store.save("group/CANARY-2", "private", { about: ["user-1", "user-2"] });
    const foreign = await store.save("other", "not theirs", { about: ["user-2"] });
    const history = async (who: string) => (await store.person(who)).entries.map(({ request }) => request.id);
    return { store, first, foreign, history };
  }

  it("is due, becomes overdue, is extended, and closes only once its export is whole", async () => {
    const { store } = await chatStore();
    const filed = await store.requestAccess(ADA, {
      ticket: "T-1",
      reason: "By mail",
      receivedAt: Date.now() - 40 * DAY,
    });
    expect(await collect(store.register({ overdue: true, ticket: "t-1" }))).toMatchObject([
      { request: { id: filed.id, kind: "access", status: "open" }, regime: "gdpr", reason: "By mail" },
    ]);
    expect(await collect(store.register({ kind: "forget" }))).toEqual([]);
    expect((await store.extend(filed, { notifiedAt: Date.now() - 20 * DAY })).overdue).toBe(false);

    await expect(store.answerAccess(filed, () => Promise.reject(new Error("Disk full")))).rejects.toThrow("Disk full");
    const meanwhile = [];
    await store.answerAccess(filed, async () => meanwhile.push((await store.request(filed)).status));

    expect(meanwhile).toEqual(["open"]);
    expect(Papa.parse(await store.exportRegister(), { header: true }).data[0]).toMatchObject({
      kind: "access",
      status: "complete",
      outcome: "answered",
      approved_by: "",
      revisions_removed: "",
      revisions_exported: "1",
      withheld: "2",
    });
    await expect(store.answerAccess(filed, nothing)).rejects.toMatchObject({ code: "wrong_status" });
  });

  it("is never approved or taken into a replacement, and can be rejected or cancelled", async () => {
    const { store } = await chatStore();
    await store.save("solo", "x", { about: ["user-3"] });
    const [first, second] = [await store.requestAccess(ADA), await store.requestAccess(ADA)];
    const erasure = await store.forget({ subject: "user-3" });

    expect(await store.approveMany([first, erasure])).toMatchObject([{ error: { code: "wrong_kind" } }, {}]);
    expect((await store.waitFor(erasure)).status).toBe("complete");
    expect(await store.waitFor(await store.retry(first), { approve: true })).toMatchObject({ status: "open" });
    expect(await collect(store.about(ADA))).toHaveLength(3);

    expect((await store.reject(first)).status).toBe("rejected");
    await expect(store.receipts(first)).rejects.toMatchObject({ code: "wrong_kind" });
    await expect(store.answerAccess(second, () => store.cancel(second))).rejects.toMatchObject({
      code: "wrong_status",
    });
    await expect(store.answerAccess(erasure, nothing)).rejects.toMatchObject({ code: "wrong_kind" });
  });

  it("is answered by an export under another identifier, but not by a bare list", async () => {
    const { store } = await chatStore();
    const filed = await store.requestAccess(ADA);

    const listed = await store.exportPerson("user-1");
    expect(listed.otherOpen).toEqual([filed.id]);
    expect(await store.registerEntry(listed.request)).toMatchObject({ answer: { listOnly: true, exported: 1 } });
    await expect(store.exportPerson(ADA, { request: filed })).rejects.toMatchObject({ code: "invalid_input" });

    expect(await store.exportPerson("user-1", { deliver: nothing })).toMatchObject({
      request: filed.id,
      otherOpen: [],
    });
  });

  it("includes the shared items that are chosen, and tells of the rest without naming them", async () => {
    const { store, first, foreign } = await chatStore();
    await expect(store.exportPerson(ADA, { include: [foreign] })).rejects.toMatchObject({ code: "not_in_export" });
    expect(await collect(store.register())).toEqual([]);

    for (const include of [[first], [first.revision], async (item) => (await store.read(item)).text() === "harmless"]) {
      const { revisions, omissions, request } = await store.exportPerson(ADA, { include });

      expect(idsOf(revisions)).toEqual(["group/CANARY-1", "own"]);
      expect(omissions).toEqual([
        { reason: "about-others", explanation: expect.any(String), savedOn: expect.any(String) },
      ]);
      expect((await store.registerEntry(request)).answer).toMatchObject({ exported: 2, shared: 1, withheld: 1 });
    }
  });

  it("stays with the person who asked when their number passes to someone else", async () => {
    const { store, history } = await chatStore();
    const filed = await store.requestAccess(PHONE);
    await store.unalias(PHONE);
    await store.save("later", "x", { about: [PHONE] });

    expect(await history(PHONE)).toEqual([]);
    expect(await history(ADA)).toEqual([filed.id]);
    await expect(store.exportPerson(PHONE, { request: filed, deliver: nothing })).rejects.toMatchObject({
      code: "other_person",
    });
    expect((await store.exportPerson(PHONE, { deliver: nothing })).request).not.toBe(filed.id);
    expect(idsOf((await store.answerAccess(filed, nothing)).revisions)).toEqual(["own"]);
  });

  it("that found nobody is not answered with a newcomer's data, nor with nothing, until they are named", async () => {
    const { store, history } = await chatStore();
    const filed = await store.requestAccess("new@example.org");
    await store.alias("user-1", ["new@example.org"]);

    await expect(store.answerAccess(filed, nothing)).rejects.toMatchObject({ code: "asker_unconfirmed" });

    expect(idsOf((await store.exportPerson(ADA, { request: filed, deliver: nothing })).revisions)).toEqual(["own"]);
    expect(await history(PHONE)).toEqual([filed.id]);
  });

  it("follows a merge, and is in the history of every identifier before and after an erasure", async () => {
    const { store, history } = await chatStore();
    await store.save("cart", "x", { about: ["guest@example.org"] });
    const filed = await store.requestAccess("guest@example.org");
    await expect(store.answerAccess(filed, () => store.merge("guest@example.org", ADA))).rejects.toMatchObject({
      code: "export_outdated",
    });
    expect(idsOf((await store.answerAccess(filed, nothing)).revisions)).toEqual(["cart", "own"]);
    const byOldNumber = await store.requestAccess(PHONE);
    await store.unalias(PHONE);
    const erasure = await store.forget({ subject: ADA });
    const histories = () => Promise.all(["user-1", ADA, "guest@example.org"].map(history));
    const expected = Array(3).fill([erasure.id, byOldNumber.id, filed.id]);

    expect(await histories()).toEqual(expected);
    await store.waitFor(erasure, { approve: true });
    expect(await histories()).toEqual(expected);
    expect(await history("user-2")).toEqual([]);
  });
});

describe("the roles for access requests", () => {
  const server = suiteServer();

  it("let a requester file and a reader answer, and neither do the other's part", async () => {
    const as = async (role: string) => {
      const token = await issueLocalToken(server().runtime.ctx, { subject: role, grants: [`s:${role}`], seconds: 600 });
      return (await connect(server().url, { token })).store("s");
    };
    const [writer, requester, reader] = await Promise.all(["write", "request", "read"].map(as));
    await writer.save("own", "hello", { about: [ADA] });
    const refused = { code: "role_missing" };

    const filed = await requester.requestAccess(ADA, { idempotencyKey: "once" });
    expect((await requester.requestAccess(ADA, { idempotencyKey: "once" })).id).toBe(filed.id);
    await expect(requester.answerAccess(filed, nothing)).rejects.toMatchObject(refused);
    await expect(reader.requestAccess(ADA)).rejects.toMatchObject(refused);
    await expect(reader.exportPerson(ADA, { ticket: "T-1" })).rejects.toMatchObject(refused);

    await reader.answerAccess(filed.id, ({ revisions }) => reader.readMany(revisions));
    expect((await requester.request(filed)).status).toBe("complete");
  });
});
