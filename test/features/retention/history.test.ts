import { describe, expect, it } from "vitest";
import { recordMessage } from "../../../lib/features/evidence/messages.ts";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { listSweeps, sweptRecords } from "../../../lib/features/retention/past-sweeps.ts";
import { changeSettings, getSettings, settingsHistory } from "../../../lib/features/retention/settings.ts";
import { DAY, HOUR } from "../../../lib/kernel/common/time.ts";
import { START, tenant } from "./tenant.ts";

const chats = (period: string | null) => ({ prefixes: [{ prefix: "chat/", period }] });

describe("a change of retention", () => {
  it("can be previewed with its old and new period, even if it lets nothing go sooner", async () => {
    const { ctx, set } = await tenant();
    await set(chats("30d"));

    const preview = await changeSettings(ctx, "acme", chats("1y"), { by: "admin", dryRun: true });

    const changed = [{ setting: "prefix", prefix: "chat/", from: "30d", to: "1y" }];
    expect(preview).toMatchObject({ applied: false, sooner: false, changed });
    expect(await getSettings(ctx, "acme")).toMatchObject(chats("30d"));
  });

  it("is in the history with what it replaced, at any limit", async () => {
    const { ctx, set } = await tenant();
    await set({ ...chats("30d"), closedAt: START });
    await set({ ...chats(null), closedAt: null });

    const [{ changed }] = await settingsHistory(ctx, "acme", 1);

    expect(changed).toEqual([
      { setting: "prefix", prefix: "chat/", from: "30d" },
      { setting: "closure", from: { closedAt: START, downloadUntil: START + 30 * DAY } },
    ]);
  });

  it("counts the messages that go with a due document, as the sweep then does", async () => {
    const { ctx, document, set, setTime, sweepAt } = await tenant();
    const id = await document({ outcome: "completed" });
    await recordMessage(ctx, "acme", { kind: "invitation", document: id, to: "signer@example.com", body: "Hi" }, "app");
    setTime(START + 400 * DAY);

    const preview = await changeSettings(ctx, "acme", { documents: "1y" }, { by: "admin" });
    expect(preview).toMatchObject({ sooner: true, outlook: { documents: 1, messages: 0, derivedMessages: 1 } });

    await set({ documents: "1y" });
    await sweepAt(START + 400 * DAY);
    expect((await listSweeps(ctx, "acme", { limit: 9 })).items[0].results[0].evidence.redacts).toBe(2);
  });
});

describe("past sweeps", () => {
  it("name what each redacted, and not what a hold kept from it", async () => {
    const { ctx, document, set, sweepAt, save, forget } = await tenant();
    const free = await document({ outcome: "completed" });
    const held = await document({ outcome: "completed", signers: [{ name: "Held", address: "held@example.com" }] });
    const hold = await placeHold(ctx, "acme", { subject: "held@example.com" }, "counsel");
    await set({ documents: "1y" });
    await sweepAt(START + 400 * DAY);
    await save("note");
    const other = await forget("acme", { ids: ["note"] });
    await releaseHold(ctx, "acme", hold.id, "counsel");
    await sweepAt(START + 401 * DAY);

    const { items: newest, next } = await listSweeps(ctx, "acme", { limit: 1 });
    const older = await listSweeps(ctx, "acme", { limit: 1, after: next });

    expect((await sweptRecords(ctx, newest[0].id)).items).toEqual([{ id: held, reason: "retention" }]);
    expect((await sweptRecords(ctx, older.items[0].id)).items).toEqual([{ id: free, reason: "retention" }]);
    expect(older.next).toBeUndefined();
    await expect(sweptRecords(ctx, other.id)).rejects.toMatchObject({ code: "wrong_kind" });
  });

  it("come with the time of the sweep that next removes something", async () => {
    const { ctx, set, save, sweepAt, ids } = await tenant();
    const next = async () => (await listSweeps(ctx, "acme", { limit: 1 })).nextAt;
    expect(await next()).toBeUndefined();
    await save("chat/1");
    await sweepAt(START);
    await set(chats("30d"));
    expect(await next()).toBe(START + HOUR);

    await sweepAt(START + HOUR);
    expect(await next()).toBe(START + 30 * DAY);
    await sweepAt(await next());
    expect(await ids()).toEqual([]);
  });
});
