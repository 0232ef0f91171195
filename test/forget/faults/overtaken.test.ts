import { describe, expect, it } from "vitest";
import { lookUpPerson } from "../../../lib/features/register/entries.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { restartRequest, waitForRequest } from "../../../lib/forget/control/resume.ts";
import { getRequest, openRequestIds, updateRequest } from "../../../lib/forget/requests/request-table.ts";
import { submitRequest } from "../../../lib/forget/requests/submit.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { abortAttempt } from "../../../lib/storage/journal/journal.ts";
import { holdBack, intercept } from "./intercept.ts";
import { story } from "./story.ts";

describe("work that others overtake", () => {
  it("does not take an image that was replaced during its plan for damage", async () => {
    const { ctx, work, content, ask, approveShown, rested } = await story();
    const forget = await ask();
    const claim = holdBack(work, "put", /backup.*running/);
    const backup = await submitRequest(ctx, "s", { kind: "backup", by: "operator" });
    await claim.reached;
    const { image, attempt } = await enter(ctx, "s");
    await abortAttempt(ctx, "s", attempt.image);
    await approveShown(forget);
    await waitForRequest(ctx, forget.id, 60_000, ({ status }) => status === "disposing");
    // As on AWS, where a disposal does not know of the plan and so does not wait for it.
    await content.purge(`images/s/${image.name}/`);
    claim.release();

    expect(await rested(backup)).toMatchObject({ status: "complete", results: [{ generation: 2 }] });
  });

  it("hands a request to its new execution though a later change reached the table first", async () => {
    const { ctx, work, ask, rested } = await story();
    const { id, run, preview } = await ask();
    const approval = { by: "approver", at: 0, scope: "exact", effect: preview.effect } as const;
    const row = holdBack(work, "put", /approved/);
    const handing = restartRequest(ctx, id, () => ({ status: "approved", approval }));
    await row.reached;
    await updateRequest(ctx, id, () => ({ hasRested: true }));
    row.release();
    await handing;

    expect((await getRequest(ctx, id)).run).not.toBe(run);
    expect((await rested({ id })).status).toBe("complete");
  });
});

describe("a work table that is lost in the middle of a request's write", () => {
  it.each([
    ["its first row", /previewing/],
    ["a later row", /awaiting/],
  ])("still lists the request as open: %s", async (_, row) => {
    const { ctx, work, rested } = await story();
    intercept(work, "put", row, (put) => {
      work.restore([]);
      return put();
    });
    const { id } = await rested(await fileRequest(ctx, "s", { subject: "ada" }, "requester"));

    expect(await openRequestIds(ctx, "s")).toEqual([id]);
    expect((await lookUpPerson(ctx, "s", "ada")).entries).toMatchObject([{ request: { id, status: "awaiting" } }]);
  });
});
