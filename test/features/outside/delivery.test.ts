import { describe, expect, it } from "vitest";
import { AWS_HOSTING } from "../../../lib/adapters/aws/aws-hosting.ts";
import { listOutsideCopies, markDestroyed, recordOutsideCopy } from "../../../lib/features/outside/copies.ts";
import { addDestination, removeDestination } from "../../../lib/features/outside/registration.ts";
import { destinationStatuses } from "../../../lib/features/outside/statuses.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { receiptsOf } from "../../../lib/features/receipts/issue.ts";
import { verifyReceipt } from "../../../lib/features/receipts/verify.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { recordApproval, wakeRequest } from "../../../lib/forget/control/decisions.ts";
import { resumeOpenRequests, retryRequest } from "../../../lib/forget/control/resume.ts";
import { openRequests } from "../../../lib/forget/requests/request-table.ts";
import { dispose } from "../../../lib/forget/steps/dispose-step.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { handlesFor } from "../../../lib/storage/journal/handles.ts";
import { read } from "../../../lib/store/reads/read.ts";
import { save, saveMany } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";
import { answering, destination, listen } from "./destination.ts";

async function story() {
  let skipped = 0;
  const clock = { now: () => Date.now() + skipped, sleep: () => new Promise<void>((done) => setTimeout(done, 2)) };
  const world = await installation({ clock, tuning: DEFAULT_TUNING });
  const { ctx } = world;
  const put = (id, ...dependencies) => save(ctx, "s", { id, payload: id, dependencies });
  const note = await put("note");
  const summary = await put("summary", note);
  const other = await put("other");
  const add = (name, url?) => addDestination(ctx, "s", { name, url, by: "admin" });
  const index = await destination((url) => add("index", url));
  const handles = await handlesFor(ctx, "s");
  const keysOf = (...references) => references.map(({ revision }) => handles("object", revision)).sort();
  const receipt = async ({ id }) =>
    verifyReceipt((await receiptsOf(ctx, id)).at(-1), { keys: [await ctx.keys.publicKey()] });
  const skip = (milliseconds) => {
    skipped += milliseconds;
  };
  return { ...world, put, note, summary, other, add, index, keysOf, receipt, skip };
}

describe("a destination", () => {
  it("gets the keys of exactly what was removed, and is named in the receipt", async () => {
    const { ctx, forget, rested, note, summary, index, keysOf, receipt } = await story();
    const { key } = await read(ctx, "s", summary);
    await rested(await requestCleanup(ctx, "s", "operator"));

    const request = await forget("s", { ids: ["note"] });

    expect(request.status).toBe("complete");
    expect(index.purges).toMatchObject([{ store: "s", generation: 2, page: 1, pages: 1 }]);
    expect(index.keys()).toEqual(keysOf(note, summary));
    expect(index.keys()).toContain(key);
    expect((await receipt(request)).verified.acknowledgedBy).toEqual(["index"]);
  });

  it("leaves neither its URL nor its secret in the clear", async () => {
    const { forget, traces, index } = await story();
    index.fault = answering(500);
    await forget("s", { ids: ["note"] });

    for (const text of ["CANARY", "127.0.0.1", index.secret.slice(6)]) expect(traces(text)).toEqual([]);
  });

  it("keeps the request from completing while it is down, with the store open, until the schedule gets through", async () => {
    const { ctx, forget, rested, put, index, logs, skip } = await story();
    index.fault = answering(503);

    const request = await forget("s", { ids: ["note"] });

    expect(request).toMatchObject({ status: "disposing", blocker: { code: "destination_unavailable" } });
    expect(index.calls).toHaveLength(3);
    expect(await receiptsOf(ctx, request.id)).toEqual([]);
    expect(await destinationStatuses(ctx, "s")).toMatchObject([{ acknowledged: 1, failure: { code: "http_503" } }]);
    expect(await ctx.content.folders("images/s/")).toHaveLength(1);
    expect((await put("later")).generation).toBe(2);

    index.fault = undefined;
    await resumeOpenRequests(ctx);
    expect((await rested(request)).status).toBe("disposing");
    skip(request.blocker.retryAt - ctx.clock.now());
    await resumeOpenRequests(ctx);

    expect((await rested(request)).status).toBe("complete");
    expect(new Set(index.calls).size).toBe(1);
    const events = logs.filter(({ event }) => event.startsWith("request_"));
    expect(events.map(({ event }) => event).slice(-2)).toEqual(["request_delayed", "request_complete"]);
    expect([...new Set(events.flatMap(Object.keys))].sort()).toEqual(["code", "event", "kind", "request", "store"]);
  });

  it("holds back a repeat of the Forget too, and then hears of every Forget in order", async () => {
    const { ctx, forget, rested, note, summary, other, index, keysOf } = await story();
    index.fault = answering(401);
    await forget("s", { ids: ["note"] });

    expect((await forget("s", { ids: ["note"] })).status).toBe("disposing");

    const last = await forget("s", { ids: ["other"] });
    index.fault = undefined;
    expect((await rested(await retryRequest(ctx, last.id))).status).toBe("complete");
    expect(index.purges.map(({ keys }) => [...keys].sort())).toEqual([keysOf(note, summary), keysOf(other)]);
  });

  it("gets many keys in pages, and no acknowledged page again", async () => {
    const { ctx, forget, rested, note, index } = await story();
    const items = Array.from({ length: 2100 }, (_, n) => ({ id: `part/${n}`, payload: "", dependencies: [note] }));
    await saveMany(ctx, "s", items);
    await rested(await requestCleanup(ctx, "s", "operator"));
    index.fault = (...call) => (index.purges.length === 0 ? index.listener : answering(400))(...call);
    const request = await forget("s", { ids: ["note"] });
    index.fault = undefined;

    await rested(await retryRequest(ctx, request.id));

    expect(index.purges.map(({ page, pages, keys }) => `${page}/${pages}: ${keys.length}`)).toEqual([
      "1/3: 1000",
      "2/3: 1000",
      "3/3: 102",
    ]);
    expect(new Set(index.keys()).size).toBe(2102);
  });

  it("is called once for requests that share a replacement", async () => {
    const { ctx, rested, note, summary, other, index, keysOf } = await story();
    const approved = [];
    for (const id of ["note", "other"]) {
      const { id: request, preview } = await rested(await fileRequest(ctx, "s", { ids: [id] }, "requester"));
      approved.push(await recordApproval(ctx, request, { by: "approver", effect: preview.effect, secondPerson: true }));
    }

    await Promise.all(approved.map((request) => wakeRequest(ctx, request)));

    for (const request of approved) expect((await rested(request)).status).toBe("complete");
    expect(index.calls).toHaveLength(1);
    expect(index.keys()).toEqual(keysOf(note, summary, other));
  });

  it("is tried before the wait for late writers on AWS, where loopback is refused", async () => {
    const { ctx, forget, before, index } = await story();
    let seen: unknown[];
    before("dispose", async () => {
      const [{ id, run }] = await openRequests(ctx, "s");
      const cursor = { request: id, run, next: "dispose" as const, wait: 0, rounds: 0, image: "", ranges: [] };
      const { next, wait } = await dispose({ ...ctx, ...AWS_HOSTING }, cursor);
      const [{ failure }] = await destinationStatuses(ctx, "s");
      seen = [next, wait > 0, failure.code, index.calls.length];
    });

    await forget("s", { ids: ["note"] });

    expect(seen).toEqual(["dispose", true, "private_address", 0]);
  });

  it("is not followed to where it redirects", async () => {
    const { ctx, forget, index } = await story();
    let visits = 0;
    const elsewhere = await listen((_request, response) => response.end(`${++visits}`));
    index.fault = answering(307, { location: elsewhere.url });

    expect((await forget("s", { ids: ["note"] })).status).toBe("disposing");
    expect(await destinationStatuses(ctx, "s")).toMatchObject([{ failure: { code: "http_307" } }]);
    expect(visits).toBe(0);
  });

  it("is given up on for now if it never answers", async () => {
    const { ctx, forget, index } = await story();
    index.fault = () => {};

    expect((await forget("s", { ids: ["note"] })).blocker.code).toBe("destination_unavailable");
    expect(await destinationStatuses(ctx, "s")).toMatchObject([{ failure: { code: "timeout" } }]);
    expect(index.calls).toHaveLength(1);
  });

  it("is listed as outstanding once it is removed, until someone says that its data is destroyed", async () => {
    const { ctx, forget, rested, put, index, receipt } = await story();
    index.fault = answering(410);
    const first = await forget("s", { ids: ["note"] });

    const copy = await removeDestination(ctx, "s", "index", "admin");

    expect((await rested(first)).status).toBe("complete");
    const outstanding = { count: 1, listed: [{ kind: "destination", destination: "index", generation: 1 }] };
    expect(await receipt(first)).toMatchObject({
      verified: { acknowledgedBy: [] },
      stays: { outsideCopies: outstanding },
    });
    expect((await receipt(await forget("s", { ids: ["other"] }))).stays.outsideCopies).toMatchObject(outstanding);
    await markDestroyed(ctx, "s", copy.id, "admin");
    await put("third");
    expect((await receipt(await forget("s", { ids: ["third"] }))).stays.outsideCopies.count).toBe(0);
  });

  it("is still waited for after the work table is lost, and goes on when its URL is given again", async () => {
    const { ctx, work, forget, rested, add, index } = await story();
    work.partitions.clear();

    const request = await forget("s", { ids: ["note"] });

    expect(await destinationStatuses(ctx, "s")).toMatchObject([{ failure: { code: "url_missing" } }]);
    expect((await add("index", index.url)).secret).toBe(index.secret);
    expect((await rested(request)).status).toBe("complete");
    expect(index.keys()).toHaveLength(2);
  });

  it("has a new secret, and hears of no earlier Forget, when it is registered anew", async () => {
    const { ctx, forget, add, other, index, keysOf } = await story();
    await removeDestination(ctx, "s", "index", "admin");
    await forget("s", { ids: ["note"] });

    const again = await destination((url) => add("index", url));
    await forget("s", { ids: ["other"] });

    expect(again.secret).not.toBe(index.secret);
    expect(again.keys()).toEqual(keysOf(other));
    expect(index.calls).toEqual([]);
  });
});

describe("outside copies", () => {
  it("are in the preview and the receipt, with a task for each manual destination", async () => {
    const { ctx, forget, add, receipt } = await story();
    await add("crm");
    const bundle = await recordOutsideCopy(ctx, "s", { kind: "bundle", generation: 1, by: "operator" });

    const { outside } = await previewForget(ctx, "s", { ids: ["note"] });
    const first = await forget("s", { ids: ["note"] });
    const second = await forget("s", { ids: ["other"] });

    expect(outside).toEqual({
      destinations: [
        { name: "crm", kind: "manual" },
        { name: "index", kind: "webhook" },
      ],
      copies: { count: 1, listed: [bundle] },
    });
    for (const request of [first, second]) {
      const { listed } = (await receipt(request)).stays.outsideCopies;
      expect(listed).toMatchObject([bundle, { kind: "manual", destination: "crm", request: request.id }]);
    }
    expect((await listOutsideCopies(ctx, "s", { outstanding: true })).items).toHaveLength(3);
  });

  it("leave out one that was taken after the Forget took effect", async () => {
    const { ctx, forget, before, receipt } = await story();
    before("dispose", () => recordOutsideCopy(ctx, "s", { kind: "export", generation: 2, by: "operator" }));

    expect((await receipt(await forget("s", { ids: ["note"] }))).stays.outsideCopies.count).toBe(0);
  });

  it("are counted in full where the list is cut, and are listed in pages", async () => {
    const { ctx, forget, receipt } = await story();
    for (let n = 0; n < 130; n++) await recordOutsideCopy(ctx, "s", { kind: "export", generation: 1, by: "operator" });

    const { count, listed } = (await receipt(await forget("s", { ids: ["note"] }))).stays.outsideCopies;
    const first = await listOutsideCopies(ctx, "s", { limit: 90 });
    const rest = await listOutsideCopies(ctx, "s", { limit: 90, after: first.next });

    expect([count, listed.length]).toEqual([130, 100]);
    expect([first.items.length, rest.items.length, rest.next]).toEqual([90, 40, undefined]);
  });
});
