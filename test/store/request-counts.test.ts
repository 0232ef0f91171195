import { describe, expect, it, vi } from "vitest";
import { placeHold } from "../../lib/features/holds/holds.ts";
import { listHolds } from "../../lib/features/holds/list.ts";
import { markDestroyed, recordOutsideCopy } from "../../lib/features/outside/copies.ts";
import { outstandingBefore, recordManualTasks } from "../../lib/features/outside/outstanding.ts";
import { listAbout } from "../../lib/features/people/holdings.ts";
import { requestCleanup } from "../../lib/forget/control/cleanups.ts";
import { newRequestId } from "../../lib/forget/requests/request-id.ts";
import { openRequests, updateRequest } from "../../lib/forget/requests/request-table.ts";
import { recordRequest } from "../../lib/forget/requests/submit.ts";
import { lineageOf } from "../../lib/store/reads/lineage.ts";
import { rebind } from "../../lib/store/reads/read.ts";
import { save, saveMany } from "../../lib/store/saves/save.ts";
import { peopleWorld } from "../features/people/people.ts";
import { installation } from "../support/installation.ts";

const times = (length: number) => Array.from({ length }, (_, index) => index);
const note = (id: string, dependencies = []) => ({ id, payload: Buffer.from(id), dependencies });

/** Records have to be told apart by their times. */
function tickingClock() {
  let now = Date.UTC(2030, 0);
  return { now: () => now++, sleep: async () => {} };
}

describe("questions about the graph", () => {
  it("read the catalog once, and still see later saves and Forgets", async () => {
    const { ctx, content, put, rested, forget } = await peopleWorld();
    await put("chat", ["user-1"]);
    const source = await save(ctx, "s", note("source"));
    await rested(await requestCleanup(ctx, "s", "admin"));
    await placeHold(ctx, "s", { id: "chat" }, "counsel");
    await lineageOf(ctx, "s", source);
    await save(ctx, "s", note("summary", [source]));
    const get = vi.spyOn(content, "get");

    expect((await lineageOf(ctx, "s", source)).derived.items).toMatchObject([{ id: "summary" }]);
    expect((await listAbout(ctx, "s", "user-1")).items).toMatchObject([{ id: "chat" }]);
    expect(await listHolds(ctx, "s")).toMatchObject([{ target: "chat" }]);
    expect(get.mock.calls.filter(([key]) => key.includes("/base/"))).toEqual([]);

    await forget("s", { ids: ["summary"] });
    expect((await lineageOf(ctx, "s", source)).derived.count).toBe(0);
  });
});

describe("rebinding many references", () => {
  it("does not search the tail for those that are forgotten", async () => {
    const { ctx, content, forget } = await installation();
    const references = await saveMany(
      ctx,
      "s",
      times(50).map((index) => note(`note/${index}`)),
    );
    await forget("s", { revisions: references.slice(1) });
    const get = vi.spyOn(content, "get");

    const results = await rebind(ctx, "s", references);

    expect(results.map(({ status }) => status)).toEqual(["current", ...Array(49).fill("forgotten")]);
    expect(get.mock.calls.filter(([key]) => key.includes("/tail/"))).toEqual([]);
  });
});

describe("many open requests", () => {
  it("are read together, and an old one among many that have ended is still found", async () => {
    const { ctx, work } = await installation({ clock: tickingClock() });
    await save(ctx, "s", note("a"));
    const ids = [];
    for (const _ of times(61)) ids.push((await recordRequest(ctx, "s", { kind: "cleanup", by: "admin" })).id);
    for (const id of ids.splice(1, 40)) await updateRequest(ctx, id, () => ({ status: "cancelled" }));
    const get = vi.spyOn(work, "get");

    expect((await openRequests(ctx)).map(({ id }) => id)).toEqual(ids);
    expect(get.mock.calls.filter(([partition]) => partition === "requests#s")).toHaveLength(1);
  });
});

describe("outstanding copies", () => {
  it("are counted in full, and only those that are listed are read", async () => {
    const { ctx, witness } = await installation({ clock: tickingClock() });
    const copies = [];
    for (const index of times(260)) {
      copies.push(await recordOutsideCopy(ctx, "s", { kind: "export", generation: index < 250 ? 1 : 2, by: "a" }));
    }
    await markDestroyed(ctx, "s", copies[0].id, "a");
    const requests = times(20).map(() => newRequestId(ctx, "s"));
    const results = [{ generationBefore: 1, counts: { revisions: 1 } }];
    for (const id of requests) {
      await recordManualTasks(ctx, { id, store: "s", requestedBy: "a", results }, [{ name: "crm", kind: "manual" }]);
    }
    const get = vi.spyOn(witness, "get");

    const { count, listed } = await outstandingBefore({ ...ctx }, "s", 2, requests[3]);

    expect(count).toBe(250);
    expect(listed).toMatchObject([...copies.slice(151, 250), { request: requests[3] }]);
    expect(get).toHaveBeenCalledTimes(101);
  });
});
