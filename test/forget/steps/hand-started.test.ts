import { describe, expect, it } from "vitest";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { handStartedRun } from "../../../lib/forget/requests/hand-started.ts";
import { getRequest, listRequests } from "../../../lib/forget/requests/request-table.ts";
import { preview } from "../../../lib/forget/steps/steps.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";

const name = "erase-ada-sample";
const startedAt = "2031-05-06T12:00:00.123Z";

describe("an execution that an operator starts", () => {
  it("records one request however often its preview is tried, and never its name", async () => {
    const { ctx, traces } = await installation();
    const { revision } = await save(ctx, "s", { id: "note", payload: "private" });
    const start = { input: { store: "s", revisions: [revision] }, name, startedAt };

    const first = await preview(ctx, start);
    expect(first).toMatchObject({ next: "authorize", run: await handStartedRun(ctx.keys, name) });
    expect(await preview(ctx, start)).toEqual(first);
    expect((await listRequests(ctx, "s")).items).toHaveLength(1);
    expect(traces(name)).toEqual([]);

    expect((await preview(ctx, { ...start, name: "another" })).request).not.toBe(first.request);
  });

  it("takes a request over when its input is a copy of an earlier execution's", async () => {
    const { ctx, rested } = await installation();
    const note = await save(ctx, "s", { id: "note", payload: "private" });
    const { id, run } = await rested(await fileRequest(ctx, "s", { revisions: [note] }, "requester"));

    const cursor = await preview(ctx, { input: { request: id, run }, name, startedAt });
    expect(cursor.run).not.toBe(run);
    expect((await getRequest(ctx, id)).run).toBe(cursor.run);
  });
});
