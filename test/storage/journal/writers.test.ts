import { describe, expect, it } from "vitest";
import { AWS_HOSTING } from "../../../lib/adapters/aws/aws-hosting.ts";
import { restartRequest, waitForRequest } from "../../../lib/forget/control/resume.ts";
import { getRequest } from "../../../lib/forget/requests/request-table.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { accept } from "../../../lib/store/decisions/decide.ts";
import { history } from "../../../lib/store/decisions/streams.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { breakDown, holdBack, intercept } from "../../forget/faults/intercept.ts";
import { DECISION, story } from "../../forget/faults/story.ts";

/** As on AWS, where no process sees another's writes and a Forget has to wait out the write deadline. */
async function sharedStory() {
  const world = await story({ ...AWS_HOSTING });
  const { ctx, ask, approveShown, jump } = world;
  const until = (id, isReached) => waitForRequest(ctx, id, 60_000, isReached);
  return {
    ...world,
    /** Forgets the note, as far as the first deletion of the old image. */
    switchAway: async () => until((await approveShown(await ask())).id, ({ disposeThrough }) => disposeThrough > 0),
    async passDeadline({ id }) {
      jump(ctx.tuning.writeMilliseconds + 60_000);
      await restartRequest(ctx, id);
      return until(id, ({ status }) => status === "complete");
    },
  };
}

describe("admit, PUT, admit again", () => {
  it("redoes a write that landed in a dead image", async () => {
    const { content, put, text, switchAway } = await sharedStory();
    const write = holdBack(content, "put", /tail/);
    const saving = put("late", "acknowledged");
    await write.reached;
    await switchAway();
    write.release();

    expect(await saving).toMatchObject({ generation: 2 });
    expect(await text(await saving)).toBe("acknowledged");
  });

  it("checks the expected head again when it redoes a decision", async () => {
    const { ctx, content, kept, switchAway } = await sharedStory();
    const write = holdBack(content, "put", /decisions/);
    const slow = accept(ctx, "s", { ...DECISION, stream: "release", roots: [kept] });
    await write.reached;
    await switchAway();
    const quick = await accept(ctx, "s", { ...DECISION, key: "other", stream: "release", roots: [kept] });
    write.release();

    await expect(slow).rejects.toMatchObject({ category: "conflict" });
    expect(await history(ctx, "s", "release")).toEqual([quick]);
  });

  it("finds its decision in the new image when it was carried over", async () => {
    const { ctx, content, kept, switchAway } = await sharedStory();
    intercept(content, "put", /decisions/, async (proceed) => {
      const outcome = await proceed();
      await switchAway();
      return outcome;
    });
    const decision = await accept(ctx, "s", { ...DECISION, stream: "release", roots: [kept] });
    expect(await history(ctx, "s", "release")).toEqual([decision]);
  });

  it("does not acknowledge a write when the second admit fails", async () => {
    const { content, journal, put } = await story();
    intercept(content, "put", /tail/, (proceed) => {
      intercept(journal, "query", /./, breakDown);
      return proceed();
    });
    await expect(put("late", "x")).rejects.toMatchObject({ code: "journal_unavailable" });
  });

  it("breaks a fence whose deadline has passed, and the Forget then takes the write along", async () => {
    const { ctx, before, put, text, jump, forgetNote } = await story();
    let late: unknown;
    before("retire", async () => {
      jump(ctx.tuning.fenceMilliseconds + 1);
      late = await put("late", "acknowledged");
    });
    expect((await forgetNote()).status).toBe("complete");
    expect(late).toMatchObject({ generation: 1 });
    expect(await text(late)).toBe("acknowledged");
  });
});

describe("a paused writer", () => {
  it("can PUT into a dead image, so the request completes only after the deadline and a second deletion", async () => {
    const { ctx, content, put, note, traces, switchAway, passDeadline } = await sharedStory();
    const write = holdBack(content, "put", /tail/);
    const saving = put("derived", "CANARY derived", note);
    await write.reached;
    const request = await switchAway();
    expect(traces("CANARY")).toEqual([]);
    write.release();

    await expect(saving).rejects.toMatchObject({ code: "forgotten" });
    expect(traces("CANARY")).toHaveLength(1);
    expect((await getRequest(ctx, request.id)).status).toBe("disposing");
    expect((await passDeadline(request)).status).toBe("complete");
    expect(traces("CANARY")).toEqual([]);
  });

  it("writes nothing when it wakes after the deadline", async () => {
    const { content, put, note, traces, switchAway, passDeadline } = await sharedStory();
    let request: unknown;
    intercept(content, "get", /tail\/revisions/, async (proceed) => {
      const dependency = await proceed();
      request = await passDeadline(await switchAway());
      return dependency;
    });
    await expect(put("derived", "CANARY derived", note)).rejects.toMatchObject({ code: "forgotten" });
    expect(request).toMatchObject({ status: "complete" });
    expect(traces("CANARY")).toEqual([]);
  });

  it("is waited for by the owner of a local folder", async () => {
    const { ctx, content, put, note, traces, ask, approveShown, rested, before } = await story();
    const write = holdBack(content, "put", /tail/);
    const saving = put("derived", "CANARY derived", note).catch((error) => error);
    await write.reached;
    before("dispose", async () => void ctx.clock.sleep(50).then(write.release));

    expect((await rested(await approveShown(await ask()))).status).toBe("complete");
    expect(await saving).toMatchObject({ code: "forgotten" });
    expect(traces("CANARY")).toEqual([]);
  });

  it("cannot finish one upload of a batch after another has failed the batch", async () => {
    const { ctx, content, note, traces, forgetNote } = await story();
    const upload = holdBack(content, "putStream", /uploads/);
    const items = ["a", "b"].map((id) => ({ id, payload: `CANARY ${id.repeat(1000)}`, dependencies: [note] }));
    const uploads = [];
    const failSecond = (proceed) => {
      uploads.push(uploads.length === 0 ? proceed() : breakDown());
      return uploads.at(-1);
    };
    intercept(content, "putStream", /uploads/, failSecond, 2);
    await expect(saveMany(ctx, "s", items)).rejects.toThrow("unavailable");
    expect((await forgetNote()).status).toBe("complete");
    upload.release();

    await expect(uploads[0]).rejects.toMatchObject({ code: "write_expired" });
    expect(traces("CANARY")).toEqual([]);
    expect((await enter(ctx, "s")).dead).toEqual([]);
  });
});
