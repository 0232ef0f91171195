import { describe, expect, it } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { recordApproval } from "../../../lib/forget/control/decisions.ts";
import { authorize } from "../../../lib/forget/steps/steps.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { append } from "../../../lib/storage/journal/journal.ts";
import { accept } from "../../../lib/store/decisions/decide.ts";
import { history } from "../../../lib/store/decisions/streams.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { TINY } from "../../support/installation.ts";
import { breakDown, entryOf, intercept, loseReply, sendTwice } from "./intercept.ts";
import { DECISION, story } from "./story.ts";

const ENTRIES = ["begin", "fence", "retire", "switch", "dispose"];

describe.each([
  ["loses its reply", loseReply],
  ["is retried and meets its own write", sendTwice],
])("a write that commits and %s", (_, fault) => {
  it.each(ENTRIES)("as the %s entry never costs the new image", async (kind) => {
    const { ctx, journal, forgetNote, kept, text, traces, images } = await story();
    const taken = intercept(journal, "put", entryOf(kind), fault);

    expect(await forgetNote()).toMatchObject({ status: "complete", results: [{ generation: 2 }] });
    expect(taken()).toBe(1);
    expect(journal.snapshot().map(({ value }) => JSON.parse(value).kind)).toEqual(
      kind === "fence" && fault === loseReply ? expect.arrayContaining(["abort"]) : ["create", ...ENTRIES],
    );
    expect(await images()).toEqual([(await enter(ctx, "s")).image.name]);
    expect(await text(kept)).toBe("survivor");
    expect(traces("CANARY")).toEqual([]);
  });

  it("as a decision is recorded once", async () => {
    const { ctx, content, kept } = await story();
    intercept(content, "put", /decisions/, fault);
    const decide = () => accept(ctx, "s", { ...DECISION, stream: "release", roots: [kept] });
    const decision = await decide().catch(decide);
    expect(await history(ctx, "s", "release")).toEqual([decision]);
  });
});

describe("a listing is not a snapshot", () => {
  it("carries over a late write whose prerequisite the listing missed", async () => {
    const { content, before, put, text, forgetNote, errors } = await story();
    const late = [];
    before("seal", async () => {
      const known = content.snapshot();
      late.push(await put("first", "f".repeat(2000)));
      const missed = [...content.objects.keys()].filter((key) => !known.has(key));
      late.push(await put("second", "derived", late[0]));
      intercept(content, "list", /tail\/$/, async (list) => (await list()).filter(({ key }) => !missed.includes(key)));
    });
    expect((await forgetNote()).status).toBe("complete");
    expect(await Promise.all(late.map(text))).toEqual(["f".repeat(2000), "derived"]);
    expect(errors).toEqual([]);
  });

  it("forgets what derives from a root through a revision that the listing missed", async () => {
    const { content, put, note, forgetNote, traces } = await story();
    const known = content.snapshot();
    const middle = await put("middle", "CANARY", note);
    const missed = [...content.objects.keys()].find((key) => !known.has(key));
    await put("last", "CANARY", middle);
    intercept(content, "list", /tail\/$/, async (list) => (await list()).filter(({ key }) => key !== missed));

    expect(await forgetNote()).toMatchObject({ status: "complete", preview: { counts: { revisions: 3 } } });
    expect(traces("CANARY")).toEqual([]);
  });

  it("reads a decision that the listing skipped", async () => {
    const { ctx, content, kept } = await story();
    const first = await accept(ctx, "s", { ...DECISION, stream: "release", roots: [kept] });
    const second = await accept(ctx, "s", {
      ...DECISION,
      key: "2",
      expected: first.id,
      stream: "release",
      roots: [kept],
    });
    intercept(content, "list", /decisions/, async (list) => (await list()).slice(1));
    expect(await history(ctx, "s", "release")).toEqual([first, second]);
  });
});

describe("a step that keeps failing", () => {
  it.each([
    ["the plan's listing", "begin", "list", /tail/],
    ["the writing of the catalog", "begin", "put", /catalog-/],
    ["the writing of the index", "begin", "put", /index-/],
    ["the copy", "copyRange", "put", /packs/],
    ["the listing of late writes", "seal", "list", /tail/],
  ])("in %s retires nothing, says so, and goes on by itself", async (_, step, method, key) => {
    const { ctx, content, before, forgetNote, note, text, put, images, jump, rested, traces } = await story();
    let isDown = true;
    before(step, async () => intercept(content, method, key, (go) => (isDown ? breakDown() : go()), Infinity));

    const request = await forgetNote();
    isDown = false;
    expect(request).toMatchObject({ status: "blocked", blocker: { code: "Error", retryAt: expect.any(Number) } });
    expect(await enter(ctx, "s")).toMatchObject({ phase: "open", generation: 1, dead: [] });
    expect(await images()).toHaveLength(1);
    expect(await text(note)).toBe("CANARY note");
    await put("meanwhile", "x");

    jump(120_000);
    await tick(ctx);
    expect((await rested(request)).status).toBe("complete");
    expect(traces("CANARY")).toEqual([]);
  });

  it.each(["folders", "purge"])("in the disposal's %s leaves the request incomplete until a retry", async (method) => {
    const { ctx, content, before, forgetNote, jump, rested, traces } = await story();
    let isDown = true;
    before("dispose", async () =>
      intercept(content, method, /^images/, (go) => (isDown ? breakDown() : go()), Infinity),
    );

    const request = await forgetNote();
    expect(request).toMatchObject({ status: "disposing", blocker: { category: "failed" } });
    expect((await enter(ctx, "s")).dead).toHaveLength(1);

    isDown = false;
    jump(120_000);
    await tick(ctx);
    expect((await rested(request)).status).toBe("complete");
    expect(traces("CANARY")).toEqual([]);
  });

  it("in the preview leaves the store as it was, and is taken up by the schedule", async () => {
    const { ctx, content, before, ask, rested } = await story();
    let isDown = true;
    before("preview", async () => intercept(content, "list", /tail/, (go) => (isDown ? breakDown() : go()), Infinity));
    const request = await ask();
    expect(request).toMatchObject({ status: "previewing", fault: "Error" });

    isDown = false;
    await tick(ctx);
    expect(await rested(request)).toMatchObject({ status: "awaiting", preview: { counts: { revisions: 1 } } });
  });
});

describe("a waiting execution", () => {
  const approval = ({ preview }) => ({ by: "approver", effect: preview.effect, secondPerson: true });

  it("is woken by the schedule when its approver died before waking it", async () => {
    const { ctx, ask, rested } = await story();
    const request = await ask();
    await recordApproval(ctx, request.id, approval(request));
    await tick(ctx);
    expect((await rested(request)).status).toBe("complete");
  });

  it("keeps its token when a late repeat of authorize fails halfway", async () => {
    const { ctx, ask, approveShown, rested } = await story();
    const request = await ask();
    intercept(ctx.workflow, "wake", /./, breakDown);
    const cursor = { request: request.id, run: request.run };
    await expect(authorize(ctx, { cursor, token: "expired" })).rejects.toThrow("unavailable");
    expect((await rested(await approveShown(request))).status).toBe("complete");
  });
});

describe("a replacement", () => {
  const ODD = ["Ö", "a+b", "a%2Fb", "a/b", "?x=1", "../up", "two  spaces", "Ö/../+ ?"];

  it("keeps odd ids, their prefixes and an empty payload", async () => {
    const { ctx, put, text, forgetNote } = await story();
    const saved = await Promise.all(ODD.map((id) => put(id, id)));
    const empty = await put("empty", "");
    await forgetNote();

    expect(await Promise.all([...saved, empty].map(text))).toEqual([...ODD, ""]);
    for (const prefix of ["Ö", "a+", "a%2F", "?", "../", "two "]) {
      const { items } = await listRevisions(ctx, "s", { prefix });
      expect(items.map(({ id }) => id).sort()).toEqual(ODD.filter((id) => id.startsWith(prefix)).sort());
    }
  });

  it.each([10, 2000])("keeps %i shared bytes for the survivor, and says that they stay", async (size) => {
    const { put, text, forget, traces } = await story();
    const bytes = "shared".padEnd(size, ".");
    const [one, twin] = [await put("one", bytes), await put("twin", bytes)];

    expect((await forget("s", { revisions: [one] })).preview.counts.sharedPayloads).toBe(1);
    expect(await text(twin)).toBe(bytes);
    await forget("s", { revisions: [twin] });
    expect(traces(bytes)).toEqual([]);
  });

  it("forgets nothing when it is given no roots", async () => {
    const { ctx, forget, note, text } = await story();
    await forget("s", {});
    expect((await enter(ctx, "s")).generation).toBe(1);
    expect(await text(note)).toBe("CANARY note");
  });

  it("gives up a candidate that is not empty, and never serves what was in it", async () => {
    const { content, forgetNote, errors, traces } = await story();
    intercept(content, "list", /^images\/s\/[^/]+\/$/, async (list, prefix) => {
      await content.put(`${prefix}tail/revisions/planted`, Buffer.from("CANARY"));
      return list();
    });
    expect((await forgetNote()).status).toBe("complete");
    expect(errors).toMatchObject([{ name: "AttemptDead" }]);
    expect(traces("CANARY")).toEqual([]);
  });

  it("gives up a candidate whose pack does not read back as it was written", async () => {
    const { content, forgetNote, errors, kept, text } = await story();
    intercept(content, "scan", /^packs\/.*\/\d+$/, async (_proceed, _key, visit) => {
      visit(Buffer.from("other bytes"), 0);
      return true;
    });
    expect((await forgetNote()).status).toBe("complete");
    expect(errors).toMatchObject([{ name: "AttemptDead" }]);
    expect(await text(kept)).toBe("survivor");
  });
});

describe("a long tail", () => {
  async function fill(world) {
    const saved = [];
    for (let count = 0; count < 60; count++) {
      saved.push(await world.put(`item/${count}`, `payload ${count}`));
      await world.ctx.workflow.idle();
    }
    return saved;
  }
  // At this length every write checks the tail, so chance plays no part.
  const tuning = { ...TINY, longTail: 4 };

  it("starts a cleanup by itself, and references stay valid", async () => {
    const world = await story({ tuning });
    const saved = await fill(world);
    const { image, generation } = await enter(world.ctx, "s");
    expect([generation, image.objects > 58]).toEqual([1, true]);
    expect(await Promise.all(saved.map(world.text))).toEqual(saved.map((_, count) => `payload ${count}`));
  });

  it("does so too when a dead process has left an attempt in the journal", async () => {
    const world = await story({ tuning });
    const leader = (await world.rested(await requestCleanup(world.ctx, "s", "operator"))).id;
    await append(world.ctx, "s", ({ seq }) => ({
      kind: "begin",
      attempt: { bucket: "content", image: `${seq + 1}-00`, leader, turn: "", owner: "dead", deadline: 2 ** 50 },
    }));
    await fill(world);
    expect((await enter(world.ctx, "s")).image.objects).toBeGreaterThan(58);
  });
});

it("leaves no rejection unhandled when the write deadline passes during a seal", async () => {
  const { ctx, content, before, forgetNote, jump } = await story();
  const unhandled = [];
  const listen = (error) => unhandled.push(error);
  process.on("unhandledRejection", listen);
  before("seal", async () => {
    intercept(content, "get", /result-0$/, (proceed) => {
      jump(ctx.tuning.writeMilliseconds);
      intercept(content, "get", /catalog-\d+$/, breakDown);
      return proceed();
    });
  });
  const request = await forgetNote().finally(() => process.off("unhandledRejection", listen));
  expect([request.status, unhandled]).toEqual(["complete", []]);
});
