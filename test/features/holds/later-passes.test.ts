import { describe, expect, it } from "vitest";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { readmit } from "../../../lib/features/people/admit.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { receiptsOf } from "../../../lib/features/receipts/issue.ts";
import { entryOf } from "../../../lib/features/register/entries.ts";
import { resumeOpenRequests, retryRequest } from "../../../lib/forget/control/resume.ts";
import { passCount } from "../../../lib/forget/requests/passes.ts";
import { updateRequest } from "../../../lib/forget/requests/request-table.ts";
import { headOf } from "../../../lib/storage/journal/journal.ts";
import { accept } from "../../../lib/store/decisions/decide.ts";
import { readSelection, select } from "../../../lib/store/decisions/selections.ts";
import { history } from "../../../lib/store/decisions/streams.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { STORE, signing } from "../evidence/signing.ts";
import { ADA, BOB, peopleWorld } from "../people/people.ts";

async function story() {
  const world = await peopleWorld();
  const { ctx } = world;
  return {
    ...world,
    hold: (target) => placeHold(ctx, "s", target, "counsel"),
    release: ({ id }) => releaseHold(ctx, "s", id, "counsel"),
    receipts: async ({ id }) => (await receiptsOf(ctx, id)).length,
  };
}

describe("a later pass of a held request", () => {
  it.each([
    ["everything", { everything: true }],
    ["a range of save times", { saved: { from: 0 } }],
    ["ids", { ids: ["invoice", "chat"] }],
  ])("of %s takes what was held back and what derives from it, and nothing newer", async (_, roots) => {
    const { put, hold, release, forget, rested, ids, status } = await story();
    const invoice = await put("invoice", []);
    await put("chat", [ADA]);
    const placed = await hold({ id: "invoice" });
    const request = await forget("s", roots, "cascade");
    expect([request.status, await ids()]).toEqual(["held", ["invoice"]]);

    await put("chat", [BOB]);
    await put("reminder", [], invoice);
    await release(await hold({ id: "chat" }));
    expect([(await rested(request)).status, await ids()]).toEqual(["held", ["chat", "invoice", "reminder"]]);

    await release(placed);
    expect([(await rested(request)).status, await ids(), await status(BOB)]).toEqual(["complete", ["chat"], "present"]);
  });

  it("takes new data about a person who is still held, but not about one who was erased and readmitted", async () => {
    const { ctx, put, hold, release, erase, rested, ids, outcomes } = await story();
    await put("invoice", [ADA]);
    await put("chat", [BOB]);
    const placed = await hold({ id: "invoice" });
    const request = await erase([ADA, BOB]);
    await readmit(ctx, "s", BOB);
    await put("ada/new", [ADA]);
    await put("bob/new", [BOB]);

    await release(placed);

    const ended = await rested(request);
    expect([ended.status, await outcomes(ended), await ids()]).toEqual(["complete", ["erased", "erased"], ["bob/new"]]);
  });

  it("spares newer data when it waited for a document", async () => {
    const { ctx, create, finish, forget, rested } = await signing();
    const document = await create();
    const request = await forget(STORE, { everything: true }, "cascade");
    await save(ctx, STORE, { id: "newer", payload: "kept" });

    await finish(document, "void");
    await resumeOpenRequests(ctx);

    expect((await rested(request)).status).toBe("complete");
    expect((await listRevisions(ctx, STORE, { id: "newer" })).items).toHaveLength(1);
  });

  it("spares newer data when its first pass did not note what it held back", async () => {
    const { ctx, put, hold, release, forget, rested, ids } = await story();
    await put("invoice", []);
    const placed = await hold({ id: "invoice" });
    const request = await forget("s", { everything: true }, "cascade");
    await updateRequest(ctx, request.id, ({ results, blocker }) => ({
      results: results.map(({ heldBack: _heldBack, pass: _pass, ...result }) => result),
      blocker: { ...blocker, keptBy: undefined },
    }));
    await ctx.clock.sleep(5);
    await put("newer", [BOB]);

    await release(placed);

    expect([(await rested(request)).status, await ids()]).toEqual(["complete", ["newer"]]);
  });

  it("runs only for the request that a release frees, and signs only if it changes something", async () => {
    const { ctx, put, hold, release, forget, rested, receipts, logs } = await story();
    await put("a", []);
    await put("b", []);
    const [firstOnA, secondOnA, onB] = [await hold({ id: "a" }), await hold({ id: "a" }), await hold({ id: "b" })];
    const [forgetA, forgetB] = [await forget("s", { ids: ["a"] }), await forget("s", { ids: ["b"] })];
    const { seq } = await headOf(ctx, "s");
    logs.length = 0;

    await release(secondOnA);
    await rested(forgetA);
    await retryRequest(ctx, forgetA.id);
    expect(await rested(forgetA)).toMatchObject({ status: "held", results: { length: 1 } });
    expect([await receipts(forgetA), (await headOf(ctx, "s")).seq]).toEqual([1, seq + 1]);

    await release(firstOnA);
    expect([(await rested(forgetA)).status, await receipts(forgetA)]).toEqual(["complete", 2]);
    expect(logs.filter(({ request }) => request === forgetB.id)).toEqual([]);
    await release(onB);
    expect((await rested(forgetB)).status).toBe("complete");
  });

  it("keeps its row small and its totals right over many passes", async () => {
    const { ctx, put, hold, release, erase, rested, receipts } = await story();
    const holds = [];
    for (let count = 0; count < 30; count++) {
      await put(`invoice/${count}`, [ADA]);
      holds.push(await hold({ id: `invoice/${count}` }));
    }
    let request = await erase([ADA]);

    for (const placed of holds) {
      await release(placed);
      request = await rested(request);
    }

    expect([request.status, request.results.length, passCount(request)]).toEqual(["complete", 20, 31]);
    expect(request.results.reduce((total, { counts }) => total + counts.revisions, 0)).toBe(31);
    expect((await entryOf(ctx, request)).people).toMatchObject([{ outcome: "erased", removed: 30, held: 0 }]);
    expect(await receipts(request)).toBe(31);
  });
});

it("asks again for roots that appeared while an approved request was blocked", async () => {
  const { ctx, content, put, forget, rested, ids } = await story();
  await put("old", []);
  await put("survivor", []);
  const key = content.keysBelow("images/").find((each) => content.objects.get(each).includes("text of survivor"));
  const intact = Buffer.from(content.objects.get(key));
  content.objects.set(key, intact.subarray(0, -1));
  const request = await forget("s", { ids: ["old"] }, "cascade");
  expect(request.status).toBe("blocked");
  await put("old", [BOB]);

  content.objects.set(key, intact);
  await retryRequest(ctx, request.id);

  expect([(await rested(request)).status, await ids()]).toEqual(["awaiting", ["old", "old", "survivor"]]);
});

it("keeps a held person's streams and selections, and what these depend on, as the preview says", async () => {
  const { ctx, put, hold, release, forget, rested, ids } = await story();
  const [chat, other] = [await put("chat", [ADA]), await put("other", [BOB])];
  await put("unrelated", [BOB]);
  const selection = await select(ctx, "s", [chat]);
  const terms = { key: "k", actor: "a", reason: "r", purpose: "p", expected: null };
  await accept(ctx, "s", { ...terms, stream: "memory", roots: [chat, other] });
  const placed = await hold({ subject: ADA });
  const { counts } = await previewForget(ctx, "s", { everything: true });

  const request = await forget("s", { everything: true });

  expect(counts).toMatchObject({ revisions: 1, selections: 0, streams: 0 });
  expect([request.results[0].counts, await ids()]).toEqual([counts, ["chat", "other"]]);
  expect(await history(ctx, "s", "memory")).toHaveLength(1);
  expect((await readSelection(ctx, "s", selection.id)).roots).toHaveLength(1);
  await release(placed);
  expect([(await rested(request)).status, await history(ctx, "s", "memory")]).toEqual(["complete", []]);
});
