import { describe, expect, it } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { receiptsOf } from "../../../lib/features/receipts/issue.ts";
import { journalPage } from "../../../lib/features/receipts/journal-export.ts";
import { verifyJournal, verifyReceipt } from "../../../lib/features/receipts/verify.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { cancel, reject } from "../../../lib/forget/control/decisions.ts";
import { getRequest } from "../../../lib/forget/requests/request-table.ts";
import { requestDisposal, submitOnce, submitRequest } from "../../../lib/forget/requests/submit.ts";
import { finishRequest } from "../../../lib/forget/steps/finish.ts";
import { signJws } from "../../../lib/kernel/access/sign-jws.ts";
import { allPages } from "../../../lib/kernel/common/all-pages.ts";
import { setLimits } from "../../../lib/store/access/stores.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";

async function story(overrides = {}) {
  const world = await installation(overrides);
  const { ctx } = world;
  const note = await save(ctx, "s", { id: "CANARY/note", payload: "CANARY" });
  await save(ctx, "s", { id: "CANARY/summary", payload: "shared", dependencies: [note] });
  await save(ctx, "s", { id: "CANARY/note", payload: "shared" });
  const keys = { keys: [await ctx.keys.publicKey()] };
  const receipts = async ({ id }) => Promise.all((await receiptsOf(ctx, id)).map((jws) => verifyReceipt(jws, keys)));
  const journal = () => collect(allPages((after?: number) => journalPage(ctx, "s", after)));
  return { ...world, note, keys, receipts, journal, forgetNote: () => world.forget("s", { revisions: [note] }) };
}

describe("a receipt", () => {
  it("says who, what, what was verified and what stays, with no personal data", async () => {
    const { ctx, rested, note, forgetNote, receipts, journal } = await story({ tableRecoveryDays: 35 });
    await rested(await submitOnce(ctx, "s", "backup", "operator"));

    const [receipt, ...others] = await receipts(await forgetNote());

    expect(others).toEqual([]);
    expect(receipt).toMatchObject({
      kind: "forget",
      pass: 1,
      outcome: "complete",
      requested: { by: "requester" },
      approved: { by: "approver", scope: "exact" },
      generationBefore: 1,
      generation: 2,
      removed: { revisions: 2, bytes: 12 },
      verified: { image: { objects: 1 }, oldestBackup: 2 },
      stays: { sharedPayloads: 1, siblings: 1, tableRecovery: { until: receipt.issuedAt + 35 * 86_400_000 } },
    });
    const entries = (await journal()).map((line) => JSON.parse(line));
    expect(entries[receipt.journal.commit.seq - 1]).toMatchObject({ kind: "retire", generation: 2 });
    expect(entries[receipt.journal.head.seq - 1].dead).toEqual([]);
    expect(JSON.stringify(receipt)).not.toMatch(new RegExp(`CANARY|${note.revision}`));
  });

  it.each([
    ["rejected", reject],
    ["cancelled", cancel],
  ])("says that a request was %s, once and for all, even without the tables", async (outcome, end) => {
    const { ctx, work, note, rested, forgetNote, receipts } = await story();
    const request = await rested(await fileRequest(ctx, "s", { revisions: [note] }, "requester"));
    expect(await receipts(request)).toEqual([]);
    await rested(await end(ctx, request.id, "officer"));
    work.partitions.clear();

    const first = await receipts(request);
    await forgetNote();

    expect(first).toMatchObject([{ outcome, stopped: { by: "officer" }, removed: { revisions: 0 } }]);
    expect(await receipts(request)).toEqual(first);
  });

  it("says why a request failed", async () => {
    const { ctx, rested, receipts } = await story();
    const source = { kind: "backup", name: "9-absent", generation: 1, salvage: false } as const;

    const request = await rested(await submitRequest(ctx, "s", { kind: "restore", by: "operator", source }));

    expect(await receipts(request)).toMatchObject([{ outcome: "failed", stopped: { code: "unknown_backup" } }]);
  });

  it("claims no image and no recovery window where there was none", async () => {
    const { forgetNote, receipts } = await story();
    await forgetNote();

    const [{ verified, journal, removed, stays }] = await receipts(await forgetNote());

    expect([verified.image, journal.commit, stays.tableRecovery]).toEqual([undefined, undefined, undefined]);
    expect(removed.revisions).toBe(0);
  });

  it("is given for every kind of request", async () => {
    const { ctx, rested, receipts } = await story();
    const starts = [
      () => requestCleanup(ctx, "s", "operator"),
      () => submitOnce(ctx, "s", "backup", "operator"),
      () => requestDisposal(ctx, "s"),
    ];

    for (const start of starts) {
      const request = await rested(await start());
      expect(await receipts(request)).toMatchObject([{ kind: request.kind, outcome: "complete", generation: 1 }]);
    }
  });

  it("is given for each pass of a held request", async () => {
    const { ctx, rested, forgetNote, receipts } = await story();
    const hold = await placeHold(ctx, "s", { id: "CANARY/note" }, "counsel");
    const request = await forgetNote();

    await releaseHold(ctx, "s", hold.id, "counsel");

    expect(await receipts(await rested(request))).toMatchObject([
      { pass: 1, outcome: "held", generation: 2, removed: { revisions: 1 }, stays: { held: 1 } },
      { pass: 2, outcome: "complete", generation: 3, removed: { revisions: 1 }, stays: { held: 0 } },
    ]);
  });

  it("is written before the request is complete", async () => {
    const { ctx, witness, forgetNote } = await story();
    const statuses = [];
    const put = witness.put.bind(witness);
    witness.put = async (key, ...rest) => {
      if (key.startsWith("receipts/")) statuses.push((await getRequest(ctx, key.split("/")[2])).status);
      return put(key, ...rest);
    };

    await forgetNote();

    expect(statuses).toEqual(["disposing"]);
  });

  it("stays the same when the step repeats, and when both tables are lost", async () => {
    const world = await story();
    const request = await world.forgetNote();
    const first = await receiptsOf(world.ctx, request.id);

    await finishRequest(world.ctx, { ...request, status: "disposing" }, 1);
    world.work.partitions.clear();
    world.ctx.journal.partitions.clear();

    expect(first).toHaveLength(1);
    expect(await receiptsOf(world.ctx, request.id)).toEqual(first);
  });

  it("does not verify if it was changed, signed elsewhere, or signed as something else", async () => {
    const { ctx, keys, forgetNote } = await story();
    const [jws] = await receiptsOf(ctx, (await forgetNote()).id);
    const receipt = await verifyReceipt(jws, keys);
    const [header, payload, signature] = jws.split(".");
    const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
    const impostors = [
      `${header}.${encode({ ...receipt, generation: 9 })}.${signature}`,
      `${encode({ alg: "none", typ: "forgetgate-receipt+jwt" })}.${payload}.`,
      await signJws((await installation()).ctx.keys, "forgetgate-receipt+jwt", receipt),
      await signJws(ctx.keys, "forgetgate-journal+jwt", receipt),
      "",
    ];

    for (const each of impostors)
      await expect(verifyReceipt(each, keys)).rejects.toMatchObject({ code: "not_verified" });
  });
});

describe("an exported journal", () => {
  it("verifies across pages, and against a receipt", async () => {
    const { ctx, keys, forgetNote, receipts, journal } = await story();
    for (let maxObjects = 1000; maxObjects < 1250; maxObjects++) await setLimits(ctx, "s", { maxObjects });
    const [receipt] = await receipts(await forgetNote());

    expect(await verifyJournal(await journal(), keys, receipt)).toMatchObject({ head: receipt.journal.head });
    expect(receipt.journal.head.seq).toBeGreaterThan(250);
  });

  it.each([
    ["an entry changed", (lines) => lines.with(1, lines[1].replace('"at":1', '"at":2')), /entry 3 does not follow/],
    ["its last entry changed", (lines) => lines.with(-2, `${lines.at(-2)} `), /not the one that was sealed/],
    ["an entry taken out", (lines) => lines.toSpliced(1, 1), /line 2 is not entry 2/],
    ["its last entry taken out", (lines) => lines.toSpliced(-2, 1), /not the one that was sealed/],
    ["no seal", (lines) => lines.slice(0, -1), /without a seal/],
    ["more after the seal", (lines) => [...lines, lines[0]], /follows its seal/],
    ["a line that is not JSON", (lines) => lines.with(0, "{"), /line 1 is not JSON/],
    ["nothing in it", () => [], /without a seal/],
  ])("does not verify with %s", async (_name, spoil, reason) => {
    const { keys, forgetNote, journal } = await story();
    await forgetNote();

    await expect(verifyJournal(spoil(await journal()), keys)).rejects.toThrow(reason);
  });

  it("does not back a later receipt, or one from another journal", async () => {
    const { keys, forgetNote, receipts, journal } = await story();
    const other = await story();
    const early = await journal();
    const [receipt] = await receipts(await forgetNote());
    const [foreign] = await other.receipts(await other.forgetNote());

    await expect(verifyJournal(early, keys, receipt)).rejects.toThrow(/ends before/);
    await expect(verifyJournal(await journal(), keys, foreign)).rejects.toThrow(/not the one that the receipt/);
  });
});
