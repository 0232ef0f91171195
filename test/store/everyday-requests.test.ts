import { describe, expect, it } from "vitest";
import { AWS_HOSTING } from "../../lib/adapters/aws/aws-hosting.ts";
import { retryRuleOf } from "../../lib/app/api/retry-rules.ts";
import { createClient } from "../../lib/client/client.ts";
import { callInProcess } from "../../lib/client/transports/process-transport.ts";
import { FOLDER_OWNER } from "../../lib/kernel/access/roles.ts";
import { DEFAULT_TUNING } from "../../lib/kernel/ports/context.ts";
import { systemClock } from "../../lib/kernel/ports/system.ts";
import { connected } from "../features/transfer/fixtures.ts";
import { countedProcess } from "../support/round-trips.ts";

const times = (length: number) => Array.from({ length }, (_, index) => index);

/** A process that has made every kind of call, on a store with the packed ids `packed/N` about "ada". */
async function warmProcess(hosting = {}) {
  const clock = { ...systemClock, now: () => Date.UTC(2030, 0) };
  const world = await connected({ clock, tuning: { ...DEFAULT_TUNING, longTail: Infinity } });
  await world.store.saveMany(times(8).map((n) => ({ id: `packed/${n}`, content: "text", about: ["ada"] })));
  await world.store.cleanup();
  const { ctx, roundTrips } = countedProcess({ ...world.ctx, ...hosting });
  const direct = callInProcess(ctx, () => FOLDER_OWNER);
  let keys = 0;
  // Over HTTP, each write has an idempotency key.
  const call = (name, input) =>
    direct(name, input, !ctx.seesEveryWrite && retryRuleOf(name) === "with-key" ? { idempotencyKey: `${keys++}` } : {});
  const store = createClient({ call, close: async () => {} }).store("s");
  await store.get("packed/0");
  await store.delete("packed/0");
  for (const n of times(20)) await store.save(`warm/${n}`, "text", { about: ["ada", "bob"] });

  /** The usual round trips of a call. Now and then a write also drops old idempotency keys. */
  async function usual(ask: (n: number) => Promise<unknown>) {
    const all: string[][][] = [];
    for (const n of [1, 2, 3, 4, 5, 6]) all.push(await roundTrips(() => ask(n)));
    return all.sort((a, b) => a.flat().length - b.flat().length)[0];
  }
  return { store, usual, roundTrips };
}

const GATE = ["journal.query", "witness.get", "witness.get"];
/** An id's own saves, and the batches and markers. */
const LISTINGS = ["content.list", "content.list"];
const NOTES = ["work.query", "work.query"];
const trip = (...requests: (string | string[])[]) => requests.flat().sort();

describe("a warm call on AWS", () => {
  it.each(["ada", "bob"])("saves in three round trips, whether or not the record of %s is packed", async (person) => {
    const { store, usual } = await warmProcess(AWS_HOSTING);
    expect(await usual((n) => store.save(`new/${n}`, "text", { about: [person] }))).toEqual([
      trip(GATE, LISTINGS, "work.get", "work.get"),
      trip("content.put", "work.put"),
      trip("journal.query", "witness.get", "work.put"),
    ]);
  });

  it.each([
    ["warm", "content.get"],
    ["packed", "content.scan"],
  ])("gets a %s save in two", async (kind, read) => {
    const { store, usual } = await warmProcess(AWS_HOSTING);
    const trips = await usual((n) => store.get(`${kind}/${n}`));
    expect(trips.length).toBe(2);
    expect(trips.flat().sort()).toEqual(trip(GATE, LISTINGS, NOTES, read));
  });

  it("reads a packed reference with one listing, which would show that it was deleted", async () => {
    const { store, usual } = await warmProcess(AWS_HOSTING);
    const reference = await store.latest("packed/7");
    expect(await usual(() => store.read(reference))).toEqual([
      trip("content.list", "work.query"),
      ["content.scan"],
      GATE,
    ]);
  });
});

describe("a warm call in the process that sees every write", () => {
  it("lists nothing, and writes one object and one note", async () => {
    const { store, usual } = await warmProcess();
    const write = trip("journal.query", "witness.get", "content.put", "work.put", "journal.query");
    const requests = async (ask) => (await usual(ask)).flat().sort();
    expect(await requests((n) => store.save(`new/${n}`, "text", { about: ["bob"] }))).toEqual(write);
    expect(await requests((n) => store.get(`packed/${n}`))).toEqual(
      trip("content.scan", "journal.query", "witness.get"),
    );
    expect(await requests((n) => store.delete(`packed/${n}`))).toEqual(write);
  });

  it("shares the gate with the calls that arrive with it", async () => {
    const { store, roundTrips } = await warmProcess();
    const saveAll = () => Promise.all(times(32).map((n) => store.save(`new/${n}`, "text", { about: ["ada"] })));
    const requests = (await roundTrips(saveAll)).flat();
    const count = (name: string) => requests.filter((each) => each === name).length;
    expect(["content.put", "journal.query", "witness.get"].map(count)).toEqual([32, 2, 1]);
  });
});
