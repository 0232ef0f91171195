import { expect, it } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { receiptLines } from "../../../lib/cli/output/receipt-lines.ts";
import { requestLines } from "../../../lib/cli/output/request-output.ts";
import { verifyReceipt } from "../../../lib/features/receipts/verify.ts";
import { HOUR } from "../../../lib/kernel/common/time.ts";
import { newPath } from "../../features/transfer/fixtures.ts";
import { describeLayouts } from "../../support/deleting.ts";

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

const idsOf = async (items) => (await all(items)).map(({ id }) => id);

describeLayouts("a deleted item", (open) => {
  it.each(["its marker", "the journal"])("is in no listing, copy or export while %s says so", async (source) => {
    const { store, client, settle } = await open();
    const chat = await store.save("chat", "hello", { about: ["ada"] });
    await store.save("summary", "a greeting", { dependencies: [chat] });
    const loose = await store.save("loose", "nobody's");
    await store.save("other", "nobody's either");
    await settle();
    await store.delete({ ids: ["summary", "loose"] });
    if (source === "the journal") await store.forget({ revisions: [await store.save("x", "x")] }, { approve: true });

    expect((await store.lineage({ ...chat, generation: (await store.status()).generation })).derived.count).toBe(0);
    expect(await idsOf(store.about("ada"))).toEqual(["chat"]);
    expect(await idsOf(store.unattributed())).toEqual(["other"]);
    expect(await store.forgotten([chat, loose])).toEqual([loose]);
    expect((await store.rebind([loose]))[0].status).toBe("forgotten");
    expect(await idsOf((await store.exportPerson("ada")).revisions)).toEqual(["chat"]);
    const manifest = await store.manifest();
    expect(manifest.objects.map(({ digest }) => digest)).not.toContain(loose.revision);
    const path = newPath();
    await store.export(path);
    const copy = client.store("copy");
    await copy.import(path, { withoutPeople: true });
    expect((await idsOf(copy.list())).filter((id) => !id.startsWith("forgetgate/"))).toEqual(["chat", "other"]);
  });

  it("stays deleted through a restore, before its pass and after", async () => {
    const { store, settle } = await open();
    await store.save("tea", "likes oolong");
    await store.save("city", "lives in Lyon");
    await settle();
    const bundle = newPath();
    await store.backupTo(bundle);
    await store.backup();
    await store.delete("tea");

    await store.restore("latest");
    await store.restoreFrom(bundle);
    expect(await idsOf(store.list())).toEqual(["city"]);

    await store.cleanup();
    await expect(store.restoreFrom(bundle)).rejects.toMatchObject({ code: "forgotten" });
    expect(await store.restoreFrom(bundle, { salvage: true })).toMatchObject({ added: 0, forgotten: 1 });
    expect(await idsOf(store.list())).toEqual(["city"]);
  });

  it("keeps its attribution while newer data needs it, so that an erasure after a restore finds that data", async () => {
    const { store, settle, otherProcess, content, traces } = await open();
    const chat = await store.save("chat", "CANARY");
    await store.attribute(chat, ["ada"]);
    await settle();
    await otherProcess(() => store.delete("chat")).save("summary", "of CANARY", { dependencies: [chat] });
    await store.cleanup();
    const bundle = newPath();
    await store.backupTo(bundle);
    content.objects.clear();
    await store.restoreFrom(bundle, { salvage: true });

    await store.forget({ subject: "ada" }, { approve: true });

    expect(traces("CANARY")).toEqual([]);
  });

  it("is reported while a hold keeps it, and goes within the hour after the release", async () => {
    const { ctx, store, settle, jump, passes, rested, traces } = await open();
    await store.save("tea", "likes CANARY");
    await settle();
    await store.delete("tea");
    const hold = await store.hold({ id: "tea" });

    const pass = await store.request((await store.cleanup()).deletionPass);

    const [{ jws }] = await store.receipts(pass);
    const receipt = await verifyReceipt(jws, { keys: [await ctx.keys.publicKey()] });
    expect(receipt).toMatchObject({ removed: { revisions: 0 }, stays: { kept: 1 } });
    expect(receipt.removed).not.toHaveProperty("kept");
    for (const lines of [receiptLines(receipt), requestLines(pass)]) {
      expect(lines.join("\n")).toContain("1 deleted item that nobody can read, but whose bytes");
    }
    expect((await store.doctor()).findings).toMatchObject([{ code: "deleted_stored" }]);
    expect(await all(store.register())).toEqual([]);

    await jump(HOUR);
    await tick(ctx);
    await store.releaseHold(hold);
    await jump(HOUR);
    await tick(ctx);
    for (const each of await passes()) await rested(each);
    expect(traces("CANARY")).toEqual([]);
    expect((await store.doctor()).findings).toEqual([]);
  });
});
