import { Readable } from "node:stream";
import { expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { connect, formatReference } from "../../lib/index.ts";
import { describeClients, suiteServer } from "../support/clients.ts";

const APPROVE = { approve: true } as const;

describeClients("forgetting", ({ client, newStore }) => {
  async function seeded() {
    const store = newStore();
    const [note, report, other] = await store.saveMany([
      { id: "note", content: "private" },
      { id: "report", content: "derived", dependencies: [0] },
      { id: "other", content: "unrelated" },
    ]);
    return { store, note, report, other };
  }

  it("previews why each item goes, and changes nothing", async () => {
    const { store, note } = await seeded();

    const { items, removed } = await store.preview({ revisions: [formatReference(note)] });

    expect(items).toMatchObject([
      { name: "note", via: null },
      { name: "report", via: 0 },
    ]);
    expect(removed.artifacts).toHaveLength(2);
    expect(await collect(store.requests())).toEqual([]);
  });

  it("retires old references, and tells in bulk what became of them", async () => {
    const { store, note, report, other } = await seeded();
    const all = [note, report, other].map(formatReference);

    const request = await store.forget({ ids: ["note"] }, APPROVE);

    const current = { ...other, generation: 2 };
    const survivors = await store.readMany(all, { rebind: true, forgotten: "skip" });
    expect(request).toMatchObject({ status: "complete", results: [{ generation: 2, counts: { revisions: 2 } }] });
    expect(survivors.map((each) => [each.reference, each.text()])).toEqual([[current, "unrelated"]]);
    expect(await store.forgotten(all)).toEqual(all.slice(0, 2));
    expect((await store.admitMany([other, current, note], "cache")).map(({ allow }) => allow)).toEqual([
      false,
      true,
      false,
    ]);
    await expect(store.read(other)).rejects.toMatchObject({ category: "refused", code: "generation_retired" });
    await expect(store.readMany(all, { rebind: true })).rejects.toMatchObject({ code: "forgotten" });
    await expect(store.save("note", "private")).rejects.toMatchObject({ code: "forgotten" });
  });

  it("waits for approval, records who asked and approved, and shows no task token", async () => {
    const { store, note } = await seeded();
    const { principal } = await client().whoami();

    const request = await store.forget({ revisions: [note] });

    expect(request).toMatchObject({ status: "awaiting", requestedBy: principal });
    expect(await store.request(request)).not.toHaveProperty("token");
    expect((await store.read(note)).text()).toBe("private");
    await store.approve(request);
    expect(await store.waitFor(request)).toMatchObject({ status: "complete", approval: { by: principal } });
  });

  it("asks again, marking the addition, when the effect grows", async () => {
    const { store, note } = await seeded();
    const additions = [];

    const request = await store.forget(
      { revisions: [note] },
      {
        async approve({ items }) {
          additions.push(items.filter(({ added }) => added).map(({ name }) => name));
          if (additions.length === 1) await store.save("late", "l", { dependencies: [note] });
          return true;
        },
      },
    );

    expect([request.status, additions]).toEqual(["complete", [[], ["late"]]]);
  });

  it.each([
    ["reject", "rejected"],
    ["cancel", "cancelled"],
  ])("keeps everything after %s", async (action, status) => {
    const { store, note } = await seeded();
    const request = await store.forget({ revisions: [note] });

    expect(await store[action](request)).toMatchObject({ status });
    await expect(store.approve(request)).rejects.toMatchObject({ code: "wrong_status" });
    expect((await store.read(note)).text()).toBe("private");
  });

  it("makes one request for one idempotency key", async () => {
    const { store } = await seeded();
    const forget = () => store.forget({ ids: ["note"] }, { idempotencyKey: "ticket-1" });

    expect((await forget()).id).toBe((await forget()).id);
    expect(await collect(store.requests())).toHaveLength(1);
  });

  it("refuses no roots, an unknown root, and another store's request", async () => {
    const [{ store }, neighbour] = await Promise.all([seeded(), seeded()]);
    const theirs = await neighbour.store.forget({ everything: true });

    await expect(store.forget({ ids: undefined })).rejects.toMatchObject({ code: "invalid_input" });
    await expect(store.forget({ ids: ["nobody"] })).rejects.toMatchObject({ code: "unknown_root" });
    for (const action of ["request", "explain", "approve", "reject", "cancel", "retry", "includeDamage"]) {
      await expect(store[action](theirs)).rejects.toMatchObject({ code: "unknown_request" });
    }
  });

  it("keeps references valid across a cleanup", async () => {
    const { store, note } = await seeded();

    expect(await store.cleanup()).toMatchObject({ status: "complete" });
    expect((await store.read(note)).text()).toBe("private");
  });

  it("lets derive outlive someone else's Forget, but not one of its input", async () => {
    const { store, note, other } = await seeded();
    const whileForgetting = (id) => async () => (await store.forget({ ids: [id] }, APPROVE)).status;

    const derived = await store.derive("summary", [other], whileForgetting("note"));

    expect((await store.read(derived)).dependencies).toEqual([{ ...other, generation: 2 }]);
    await expect(store.derive("stale", [note], () => "s", { rebind: true })).rejects.toMatchObject({
      code: "forgotten",
    });
    await expect(store.derive("raced", [other], whileForgetting("other"), { rebind: true })).rejects.toMatchObject({
      code: "forgotten",
    });
  });

  it("lands a large save that a Forget overtakes", async () => {
    const { store } = await seeded();
    const half = Buffer.alloc(2 ** 20, 7);
    let openings = 0;
    let forgetting: Promise<unknown>;
    async function* chunks() {
      yield half;
      if (++openings === 2) {
        forgetting = store.forget({ ids: ["note"] }, APPROVE);
        await expect.poll(async () => (await store.status()).generation, { timeout: 60_000 }).toBe(2);
      }
      yield half;
    }

    const saved = await store.save("video", { size: 2 * half.length, open: () => Readable.from(chunks()) });

    expect(await forgetting).toMatchObject({ status: "complete" });
    expect((await store.read(saved)).bytes.equals(Buffer.concat([half, half]))).toBe(true);
  });
});

const server = suiteServer();

it("keeps requesting, approving and cancelling apart for anyone who is not an owner", async () => {
  const owner = await connect(server().runtime.dir);
  const as = async (subject, ...grants) =>
    (await connect(server().url, { token: await owner.issueToken({ subject, grants }) })).store("acme");
  const requester = await as("first", "acme:request", "acme:approve");
  const request = await requester.forget({ revisions: [await owner.store("acme").save("note", "n")] });

  await expect(requester.approve(request)).rejects.toMatchObject({ code: "second_person" });
  await expect((await as("second", "acme:request")).cancel(request)).rejects.toMatchObject({ code: "not_requester" });
  expect(await (await as("third", "acme:approve")).waitFor(request, APPROVE)).toMatchObject({ status: "complete" });
});
