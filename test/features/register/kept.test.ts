import { describe, expect, it } from "vitest";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { entryOf } from "../../../lib/features/register/entries.ts";
import { withReferences } from "../../../lib/features/register/hold-references.ts";
import { setTicketPatterns } from "../../../lib/features/register/kept-tickets.ts";
import { listRegister } from "../../../lib/features/register/listing.ts";
import { isPattern, matchPatterns } from "../../../lib/features/register/ticket-patterns.ts";
import { reject } from "../../../lib/forget/control/decisions.ts";
import { describeClients } from "../../support/clients.ts";
import { MemoryTable } from "../../support/memory-table.ts";
import { ADA, BOB, peopleWorld } from "../people/people.ts";

describe("a pattern", () => {
  it.each([
    "",
    "#",
    "#-#",
    "A#",
    "DSR",
    "DSR-*",
    "DSR-.*",
    "DSR-##",
    "DSR #",
    "#@example.org",
    "ada@x-#",
    "DSR-#-#-#-#",
  ])("cannot be %j", (pattern) => expect(isPattern(pattern)).toBe(false));

  it.each([
    ["DSR-42", "DSR-42"],
    ["dsr-007", "DSR-007"],
    ["case/2030-0042", "CASE/2030-0042"],
    ["DSR-#", undefined],
    ["DSR-42 Ada", undefined],
    ["DSR-42\n", undefined],
    ["Ada DSR-42", undefined],
    ["DSR-٤٢", undefined],
    ["DSR-5551234567", undefined],
    ["CASE/55512-34567", undefined],
  ])("keeps %j as %j", (text, kept) => expect(matchPatterns(["DSR-#", "CASE/#-#"], text)).toBe(kept));
});

describe("a ticket", () => {
  it("that matches outlives its request and the tables, and one that does not leaves no trace", async () => {
    const { ctx, put, erase, traces } = await peopleWorld();
    await put("chat", [ADA, BOB]);
    await setTicketPatterns(ctx, "s", ["DSR-#"]);

    await erase([ADA], { ticket: "dsr-42" });
    await erase([BOB], { ticket: "DSR-43 CANARY" });

    const { items } = await listRegister({ ...ctx, work: new MemoryTable() }, "s");
    expect(items.map(({ ticket }) => ticket)).toEqual([undefined, "DSR-42"]);
    expect(traces("CANARY")).toEqual([]);
  });

  it("of an open request is kept once a pattern is set, and stays when that is removed", async () => {
    const { ctx, put, ask, rested } = await peopleWorld();
    await put("chat", [ADA]);
    const request = await ask([ADA], { ticket: "DSR-1" });

    await setTicketPatterns(ctx, "s", ["DSR-#"]);
    await setTicketPatterns(ctx, "s", []);

    const ended = await rested(await reject(ctx, request.id, "officer"));
    expect(await entryOf(ctx, ended)).toMatchObject({ ticket: "DSR-1", ticketKept: true });
  });

  it.each([
    ["a person in the store", "user-7101", ADA],
    ["a person in another letter case", "USER-7101", ADA],
    ["an id", "user-7102", ADA],
    ["the stranger whom it names", "user-7103", "user-7103"],
  ])("is not kept if it is %s", async (_, ticket, who) => {
    const { ctx, put, erase } = await peopleWorld();
    await put("user-7102", [ADA, "user-7101"]);
    await setTicketPatterns(ctx, "s", ["user-#"]);

    expect((await entryOf(ctx, await erase([who], { ticket }))).ticket).toBeUndefined();
  });
});

it("keeps a hold's case reference for good if it matches, and otherwise until the release", async () => {
  const { ctx, put, erase, traces } = await peopleWorld();
  await put("chat", [ADA]);
  await setTicketPatterns(ctx, "s", ["CASE-#"]);
  const kept = await placeHold(ctx, "s", { id: "chat" }, "counsel", "case-7");
  const noted = await placeHold(ctx, "s", { subject: ADA }, "counsel", "CANARY v Acme");
  await erase([BOB], { reason: "Another request's disposal must leave the note" });

  expect(await withReferences(ctx, "s", [{ id: kept.id }, { id: noted.id }])).toMatchObject([
    { reference: "CASE-7", referenceKept: true },
    { reference: "CANARY v Acme" },
  ]);
  expect(traces("CANARY")).toEqual([`notes/s/${noted.id}/note`]);
  expect((await releaseHold(ctx, "s", kept.id, "counsel")).reference).toBe("CASE-7");
  await releaseHold(ctx, "s", noted.id, "counsel");
  await expect.poll(() => traces("CANARY")).toEqual([]);
});

describeClients("a client", ({ newStore }) => {
  it("gives a reason code, or none, to one request or many, and the first stands", async () => {
    const store = newStore();
    await store.save("chat", "x", { about: [ADA] });
    const ask = () => store.forget({ subject: ADA });
    const [a, b, c, d, e] = [await ask(), await ask(), await store.requestAccess(ADA), await ask(), await ask()];

    await store.reject(a, { reasonCode: "legal-obligation" });
    await store.reject(a, { reasonCode: "other" });
    await store.cancel(b, { reasonCode: "withdrawn" });
    await store.rejectMany([c], { reasonCode: "identity-unverified" });
    await store.cancelMany([d], { reasonCode: "duplicate" });
    await expect(store.reject(e, { reasonCode: ADA as never })).rejects.toMatchObject({ code: "invalid_input" });
    await store.reject(e);

    const reasons = await Promise.all([a, b, c, d, e].map(async (each) => (await store.request(each)).endReason));
    expect(reasons).toEqual(["legal-obligation", "withdrawn", "identity-unverified", "duplicate", undefined]);
    expect((await store.receipts(a))[0].receipt.stopped.reason).toBe("legal-obligation");
    expect(await store.exportRegister()).toContain("identity-unverified");
  });

  it("sets patterns, is told the rule for a bad one, and lists a hold's reference", async () => {
    const store = newStore();
    await store.save("chat", "x");

    await expect(store.configure({ ticketPatterns: [".*"] })).rejects.toThrow(/2 to 10 letters/);
    await store.configure({ ticketPatterns: ["CASE-#"] });
    await store.hold({ everything: true }, { reference: "CASE-9" });

    expect(await store.configure({ verify: "all" })).toMatchObject({ ticketPatterns: ["CASE-#"] });
    expect(await store.holds()).toMatchObject([{ reference: "CASE-9", referenceKept: true }]);
  });

  it("reviews more requests with their cautions than one call takes", async () => {
    const store = newStore();
    await store.save("chat", "x", { about: [ADA, BOB] });
    const access = await store.requestAccess(ADA);
    const request = await store.forget({ subjects: [ADA, "nobody"] });

    const reviews = await store.reviewMany([...Array(11).fill(request), access], { cautions: true });

    expect(reviews[10].cautions).toMatchObject({ shared: 1, otherPeople: 1, notFound: 1, unanswered: [access.id] });
    expect(reviews[11].cautions).toBeUndefined();
  });
});
