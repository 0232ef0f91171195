import { describe, expect, it } from "vitest";
import { explainRequest, previewForget } from "../../../lib/features/preview/explain.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { cancel, includeDamage, recordApproval, reject, wakeRequest } from "../../../lib/forget/control/decisions.ts";
import { submitRequest } from "../../../lib/forget/requests/submit.ts";
import { admit, enter } from "../../../lib/storage/journal/gate.ts";
import { accept } from "../../../lib/store/decisions/decide.ts";
import { history } from "../../../lib/store/decisions/streams.ts";
import { latest } from "../../../lib/store/reads/list.ts";
import { manifest } from "../../../lib/store/reads/manifest.ts";
import { read, readMany, rebind } from "../../../lib/store/reads/read.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";

const decision = { expected: null, key: "k", actor: "a", reason: "fine", purpose: "p" };

async function story() {
  const world = await installation();
  const { ctx } = world;
  const put = (id, payload, ...dependencies) => save(ctx, "s", { id, payload, dependencies });
  const note = await put("note", "CANARY note");
  const report = await put("CANARY/report", `CANARY ${"large ".repeat(200)}`, note);
  const kept = await put("note", "corrected");
  await accept(ctx, "s", { ...decision, stream: "CANARY stream", reason: "CANARY reason", roots: [report] });
  const text = async (reference) => (await readMany(ctx, "s", [reference], { rebind: true }))[0].bytes.toString();
  const images = () => ctx.content.folders("images/s/");
  const ask = async (roots = { revisions: [note] }) => world.rested(await fileRequest(ctx, "s", roots, "requester"));
  return { ...world, put, note, report, kept, text, images, ask };
}

describe("a Forget", () => {
  it.each(["loose", "packed"])("leaves no trace of %s data, and the survivor intact", async (state) => {
    const { ctx, note, report, kept, forget, rested, traces, text, images, put } = await story();
    if (state === "packed") await rested(await requestCleanup(ctx, "s", "operator"));
    expect((await read(ctx, "s", kept)).bytes.toString()).toBe("corrected");

    const { status, results } = await forget("s", { revisions: [note] });

    expect(status).toBe("complete");
    expect(results).toMatchObject([
      { generation: 2, counts: { revisions: 2, selections: 1, streams: 1, siblings: 1 } },
    ]);
    for (const trace of ["CANARY", note.revision, report.revision]) expect(traces(trace)).toEqual([]);
    expect(await images()).toHaveLength(1);
    await expect(read(ctx, "s", kept)).rejects.toMatchObject({ code: "generation_retired" });
    await expect(read(ctx, "s", { ...note, generation: 2 })).rejects.toMatchObject({ code: "forgotten" });
    await expect(put("note", "CANARY note")).rejects.toMatchObject({ code: "forgotten" });
    await expect(put("new", "x", report)).rejects.toMatchObject({ code: "forgotten" });
    expect(await text(kept)).toBe("corrected");
    expect((await rebind(ctx, "s", [note, kept])).map(({ status }) => status)).toEqual(["forgotten", "current"]);
    expect(await admit(ctx, { store: "s", purpose: "restore", generation: 1 })).toMatchObject({ allow: false });
  });

  it("explains each item's path from a root, and what stays", async () => {
    const { ctx, note, kept, put } = await story();
    const twin = await put("twin", "CANARY note");
    const { items, stays } = await previewForget(ctx, "s", { revisions: [note] });
    expect(items.map(({ kind, via }) => [kind, via])).toEqual([
      ["revision", null],
      ["revision", 0],
      ["selection", 1],
      ["stream", 2],
    ]);
    expect(stays).toMatchObject({ shared: [{ revision: twin.revision }], siblings: [{ revision: kept.revision }] });
  });

  it("refuses an unknown root by name, and accepts one that was forgotten", async () => {
    const { ctx, note, forget } = await story();
    await expect(forget("s", { ids: ["nope"] })).rejects.toThrow('no id "nope"');
    await expect(forget("s", { streams: ["nope"] })).rejects.toThrow('no stream "nope"');
    await forget("s", { revisions: [note] });
    const again = await forget("s", { revisions: [note], ids: ["CANARY/report"], streams: ["CANARY stream"] });
    expect(again).toMatchObject({ status: "complete", results: [{ counts: { revisions: 0 } }] });
    expect((await enter(ctx, "s")).generation).toBe(2);
  });

  it("takes a range of save times, or everything", async () => {
    const { ctx, forget, put } = await story();
    await ctx.clock.sleep(5);
    const from = ctx.clock.now();
    await put("recent", "x");
    expect((await forget("s", { saved: { from } })).results[0].counts.revisions).toBe(1);
    await forget("s", { everything: true });
    expect((await manifest(ctx, "s")).objects).toEqual([]);
  });

  it("does nothing when rejected or cancelled while it waits", async () => {
    const { ctx, ask, rested, note, text } = await story();
    expect((await rested(await reject(ctx, (await ask()).id, "approver"))).status).toBe("rejected");
    expect((await rested(await cancel(ctx, (await ask()).id, "requester"))).status).toBe("cancelled");
    expect(await text(note)).toBe("CANARY note");
  });

  it.each(["begin", "copyRange", "seal", "retire"])("can be cancelled at %s", async (step) => {
    const { ctx, ask, before, approveShown, rested, note, images } = await story();
    const request = await ask();
    before(step, () => cancel(ctx, request.id, "requester"));
    expect((await rested(await approveShown(request))).status).toBe("cancelled");
    expect((await read(ctx, "s", note)).size).toBe(11);
    expect(await enter(ctx, "s")).toMatchObject({ phase: "open", dead: [] });
    expect(await images()).toHaveLength(1);
  });

  it.each(["switchImage", "dispose"])("rolls forward when cancelled at %s", async (step) => {
    const { ctx, ask, before, approveShown, rested, traces } = await story();
    const request = await ask();
    let refusal: unknown;
    before(step, async () => (refusal = await cancel(ctx, request.id, "requester").catch((error) => error)));
    expect((await rested(await approveShown(request))).status).toBe("complete");
    expect(refusal).toMatchObject({ code: "too_late" });
    expect(traces("CANARY")).toEqual([]);
  });

  it("is not revived by a rolled-back work table after it was cancelled", async () => {
    const { ctx, ask, work, rested, note, text } = await story();
    const { id, preview } = await ask();
    const approved = await recordApproval(ctx, id, { by: "approver", effect: preview.effect, secondPerson: true });
    const snapshot = work.snapshot();
    await rested(await cancel(ctx, id, "requester"));
    work.restore(snapshot);
    expect((await rested(await wakeRequest(ctx, approved))).status).toBe("cancelled");
    expect(await text(note)).toBe("CANARY note");
  });

  it("shares one replacement among the approved requests", async () => {
    const { ctx, ask, rested, report, kept } = await story();
    const requests = [await ask(), await ask({ revisions: [report, kept] })];
    const approved = [];
    for (const { id, preview } of requests) {
      approved.push(await recordApproval(ctx, id, { by: "approver", effect: preview.effect, secondPerson: true }));
    }
    await Promise.all(approved.map((request) => wakeRequest(ctx, request)));
    for (const request of requests)
      expect(await rested(request)).toMatchObject({ status: "complete", results: [{ generation: 2 }] });
  });
});

describe("late writes", () => {
  it("carries over unrelated saves, re-saves, large payloads and decisions", async () => {
    const { ctx, before, forget, put, note, kept, text } = await story();
    await put("note", "newer");
    const late = [];
    before("seal", async () => {
      late.push(await put("late", "l".repeat(2000), kept), await put("note", "corrected"));
      await accept(ctx, "s", { ...decision, stream: "late", roots: [late[0]] });
    });
    expect((await forget("s", { revisions: [note] })).status).toBe("complete");
    expect(await text(late[0])).toBe("l".repeat(2000));
    expect((await latest(ctx, "s", "note")).revision).toBe(kept.revision);
    expect(await history(ctx, "s", "late")).toHaveLength(1);
  });

  it("makes a writer wait at the fence and then write to the new image", async () => {
    const { before, forget, put, note, text } = await story();
    let writes = [];
    before("retire", async () => {
      writes = [put("late", "kept"), put("derived", "CANARY", note).catch((error) => error)];
    });
    await forget("s", { revisions: [note] });
    expect(await writes[0]).toMatchObject({ generation: 2 });
    expect(await text(await writes[0])).toBe("kept");
    expect(await writes[1]).toMatchObject({ code: "forgotten" });
  });

  it("returns to authorize when the effect grows, and shows the addition", async () => {
    const { ctx, before, forget, put, note, approveShown, rested, traces, images } = await story();
    before("seal", () => put("CANARY/late", "CANARY", note));
    const request = await forget("s", { revisions: [note] });
    expect(request.status).toBe("awaiting");
    expect(await images()).toHaveLength(1);
    const { items } = await explainRequest(ctx, request.id);
    expect(items.filter(({ added }) => added).map(({ name }) => name)).toEqual(["CANARY/late"]);
    expect((await rested(await approveShown(request))).status).toBe("complete");
    expect(traces("CANARY")).toEqual([]);
  });

  it("takes what derives under a cascade approval, but never an unseen stream", async () => {
    const { ctx, before, forget, put, note, kept, traces } = await story();
    before("seal", () => put("CANARY/late", "CANARY", note));
    expect((await forget("s", { revisions: [note] }, "cascade")).status).toBe("complete");
    expect(traces("CANARY")).toEqual([]);
    before("seal", () => accept(ctx, "s", { ...decision, stream: "unseen", roots: [kept] }));
    expect((await forget("s", { revisions: [kept] }, "cascade")).status).toBe("awaiting");
  });

  it("rebuilds when a late decision dooms a stream that the candidate holds", async () => {
    const { ctx, before, forget, note, kept, approveShown, rested } = await story();
    const first = await accept(ctx, "s", { ...decision, stream: "other", roots: [kept] });
    before("seal", () =>
      accept(ctx, "s", { ...decision, key: "2", expected: first.id, stream: "other", roots: [note] }),
    );
    await rested(await approveShown(await forget("s", { revisions: [note] })));
    expect(await history(ctx, "s", "other")).toEqual([]);
  });
});

describe("damage", () => {
  const flip = (bucket, key) => {
    const bytes = Buffer.from(bucket.objects.get(key));
    bytes[bytes.length - 1] ^= 1;
    bucket.objects.set(key, bytes);
  };
  const holder = (bucket, text) => [...bucket.objects].find(([, body]) => body.includes(text))[0];

  it.each([
    ["a corrupt loose survivor", false, flip],
    ["a missing loose survivor", false, (bucket, key) => bucket.objects.delete(key)],
    ["a missing pack", true, (bucket, key) => bucket.objects.delete(key)],
  ])("stops before retire at %s, names it, and goes on once it is a root", async (_, packed, harm) => {
    const { ctx, ask, content, approveShown, rested, traces } = await story();
    if (packed) await rested(await requestCleanup(ctx, "s", "operator"));
    const request = await ask();
    const key = holder(content, "corrected");
    harm(content, key);

    expect(await rested(await approveShown(request))).toMatchObject({
      status: "blocked",
      blocker: { code: "damaged" },
    });
    expect(await enter(ctx, "s")).toMatchObject({ phase: "open", generation: 1 });
    expect((await explainRequest(ctx, request.id)).damaged).toMatchObject([{ key }]);

    expect((await rested(await includeDamage(ctx, request.id))).status).toBe("awaiting");
    expect((await rested(await approveShown(request))).status).toBe("complete");
    expect(traces("CANARY")).toEqual([]);
  });

  it("rejects an edited plan, and succeeds on a fresh image", async () => {
    const { before, content, forget, note, errors } = await story();
    before("copyRange", async () =>
      flip(
        content,
        [...content.objects.keys()].find((key) => key.endsWith("job-0")),
      ),
    );
    expect((await forget("s", { revisions: [note] })).status).toBe("complete");
    expect(errors).toMatchObject([{ name: "AttemptDead" }]);
  });

  it("renews a managed backup, and restores lost content from it", async () => {
    const { ctx, rested, forget, note, kept, traces, content, text } = await story();
    await rested(await submitRequest(ctx, "s", { kind: "backup", by: "operator" }));
    await forget("s", { revisions: [note] });
    expect(traces("CANARY")).toEqual([]);
    const [{ image, generation }] = (await enter(ctx, "s")).backups;
    content.objects.clear();
    const source = { kind: "backup", name: image.name, generation, salvage: false } as const;
    expect((await rested(await submitRequest(ctx, "s", { kind: "restore", by: "operator", source }))).status).toBe(
      "complete",
    );
    expect(await text(kept)).toBe("corrected");
  });
});
