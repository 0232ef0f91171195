import { describe, expect, it } from "vitest";
import { receiptLines } from "../../../lib/cli/output/receipt-lines.ts";
import { requestLines } from "../../../lib/cli/output/request-output.ts";
import { placeHold } from "../../../lib/features/holds/holds.ts";
import { markDestroyed } from "../../../lib/features/outside/copies.ts";
import { addDestination } from "../../../lib/features/outside/registration.ts";
import { receiptsOf } from "../../../lib/features/receipts/issue.ts";
import { verifyReceipt } from "../../../lib/features/receipts/verify.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { cancel, recordApproval, wakeRequest } from "../../../lib/forget/control/decisions.ts";
import { deleteItems } from "../../../lib/forget/deletes/delete.ts";
import { submitOnce } from "../../../lib/forget/requests/submit.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { answering, destination } from "../outside/destination.ts";
import { ADA, BOB, peopleWorld } from "../people/people.ts";

async function story() {
  const world = await peopleWorld();
  const { ctx, put, rested } = world;
  await put("chat", [ADA]);
  await put("order", [BOB]);
  await put("review", [BOB]);
  const backup = await rested(await submitOnce(ctx, "s", "backup", "operator"));
  const add = (name, url?) => addDestination(ctx, "s", { name, url, by: "admin" });
  const index = await destination((url) => add("index", url));
  const receipt = async ({ id }) =>
    verifyReceipt((await receiptsOf(ctx, id)).at(-1), { keys: [await ctx.keys.publicKey()] });
  const shown = async (request) => receiptLines(await receipt(request)).join("\n");
  return { ...world, backup, add, index, receipt, shown };
}

describe("a receipt claims no acknowledgement", () => {
  it("for a Forget that finds nothing, of which a destination that is down got no call", async () => {
    const { erase, forget, index, receipt } = await story();
    await erase([ADA]);
    index.fault = answering(503);

    const request = await forget("s", { saved: { before: 1 } });

    expect([request.status, index.calls.length]).toEqual(["complete", 1]);
    expect((await receipt(request)).verified.acknowledgedBy).toEqual([]);
  });

  it("for the calls of another request in the same replacement", async () => {
    const { ctx, ask, rested, receipt } = await story();
    await save(ctx, "s", { id: "deleted", payload: "text" });
    await deleteItems(ctx, "s", { ids: ["deleted"] });
    await rested(await requestCleanup(ctx, "s", "operator"));
    const approved = [];
    for (const filed of [await ask([ADA]), await fileRequest(ctx, "s", { ids: ["deleted"] }, "requester")]) {
      const { id, preview } = await rested(filed);
      approved.push(await recordApproval(ctx, id, { by: "approver", effect: preview.effect, secondPerson: true }));
    }

    await Promise.all(approved.map((request) => wakeRequest(ctx, request)));

    const [known, unknown] = await Promise.all(approved.map(async (request) => receipt(await rested(request))));
    expect(unknown.journal.commit).toEqual(known.journal.commit);
    expect([known.verified.acknowledgedBy, unknown.verified.acknowledgedBy]).toEqual([["index"], []]);
  });
});

describe("a receipt", () => {
  it("of a fully held pass claims no deletion, backup or acknowledgement, in either format", async () => {
    const { ctx, erase, receipt, shown } = await story();
    await erase([ADA]);
    await placeHold(ctx, "s", { subject: BOB }, "counsel");

    const request = await erase([BOB]);

    const signed = await receipt(request);
    const { image, oldestBackup, acknowledgedBy } = signed.verified;
    expect([signed.outcome, image, oldestBackup, acknowledgedBy]).toEqual(["held", undefined, undefined, []]);
    expect(await shown(request)).toContain("no copy was deleted");
    expect(await shown(request)).not.toMatch(/In effect|replaced|backup|Acknowledged/);
    const verified = { ...signed.verified, oldestBackup: 2, acknowledgedBy: ["index"] };
    expect(receiptLines({ ...signed, format: 1, verified })).toEqual(receiptLines(signed));
  });

  it("of a repeated Forget replaces nothing, and counts the task that the first one left", async () => {
    const { ctx, add, forget, receipt, shown } = await story();
    await add("crm");
    const forgetOrder = () => forget("s", { ids: ["order"] });
    const [task] = (await receipt(await forgetOrder())).stays.outsideCopies.listed;

    const repeat = await forgetOrder();
    await markDestroyed(ctx, "s", task.id, "admin");

    expect(await shown(repeat)).toMatch(/No image had to be built[\s\S]*1 task of other requests/);
    expect(await shown(repeat)).not.toMatch(/replaced|Acknowledged/);
    expect((await receipt(await forgetOrder())).stays.outsideCopies).toEqual({ count: 0, listed: [] });
  });

  it("of a request that was cancelled while held says what went and what stays", async () => {
    const { ctx, add, erase, rested, receipt, shown } = await story();
    await add("crm");
    await placeHold(ctx, "s", { id: "order" }, "counsel");

    const request = await rested(await cancel(ctx, (await erase([BOB])).id, "officer"));

    expect(await receipt(request)).toMatchObject({
      pass: 2,
      outcome: "cancelled",
      removed: { revisions: 0 },
      removedEarlier: { revisions: 1 },
      stays: { held: 2, outsideCopies: { listed: [{ destination: "crm" }] } },
    });
    expect(await shown(request)).toMatch(/earlier passes removed 1 revision[\s\S]*2 items that a hold kept/);
    expect(requestLines(request)).toContain("It no longer removes the 2 items that a hold kept.");
  });

  it("of a backup claims no approval, intake or replacement", async () => {
    const { backup, shown } = await story();

    expect(await shown(backup)).toContain("The backup has 5 objects");
    expect(await shown(backup)).not.toMatch(/Approved|Added|replaced/);
  });

  it("shows what a restore did, and the survivors of unknown ancestry", async () => {
    const { erase, receipt } = await story();
    const signed = await receipt(await erase([ADA]));
    const intake = {
      added: 0,
      repaired: 5,
      forgotten: 2,
      orphans: 0,
      divergedStreams: 0,
      lost: 1,
      held: 0,
      unreadable: 0,
      dropped: 0,
    };

    const lines = receiptLines({ ...signed, kind: "restore", intake, stays: { ...signed.stays, unattributed: 3 } });

    expect(lines.join("\n")).toMatch(/Repaired: 5 objects.\nLeft out as forgotten: 2 objects.\nLost: 1 object.\nStore/);
    expect(lines.join("\n")).toContain("3 unattributed revisions");
  });
});
