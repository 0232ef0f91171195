import { describe, expect, it } from "vitest";
import { findDocuments } from "../../../lib/features/evidence/search.ts";
import { matcherOf } from "../../../lib/features/evidence/search-terms.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { evictWhere } from "../../../lib/storage/catalog/cache.ts";
import { ADA, STORE, signing } from "./signing.ts";

const find = (ctx, text?: string, more = {}) =>
  findDocuments(ctx, STORE, { text, seesPersonal: true, limit: 100, ...more });
const idsOf = ({ items }) => items.map(({ id }) => id);

describe("the words of a search", () => {
  const at = Date.UTC(2027, 0, 4, 22, 30);
  const document = {
    id: "doc_0001799a3f9c07d1b2e4",
    times: [at],
    texts: ["Straße lease 7", "Zoë O’Søren", "zoe@example.com", "សុខ ស្រី"],
  };
  const matches = (text: string, zone = "utc") => matcherOf(text, at, zone)(document);

  it.each([
    ...["LEASE strasse", "zoe o'soren", "Zoë <zoe@example.com>", "example.com", "សុខ", "07d1b2e4", "lease 7"],
    ...["2027-01-04", "2027/1/4", "20270104", "4/1/2027", "1/4/2027", "04.01.27", "4.1.", "2027年1月4日"],
    ...["4 Jan 2027", "4th of January", "January 4, 2027", "4-jan-27", "jan 4", "Jan 2027", "2027-01", "1/2027"],
    ...["january", "2027", "today", "zoe 4 jan 2027", "4 Jan 2027, 22:30 UTC", "2027-01-04T22:30:00.000Z"],
  ])("finds by %s", (text) => expect(matches(text)).toBe(true));

  it.each([
    "lease 8",
    "b2e4",
    "2027-01-05",
    "5 Jan",
    "4 Jan 2026",
    "feb 2027",
    "yesterday",
    "ben 4 jan 2027",
    "13/13/2027",
    ".*",
  ])("does not find by %s", (text) => expect(matches(text)).toBe(false));

  it("takes a date in the reader's zone, or as the PDF prints it", () => {
    const days = ["3 Jan 2027", "4 Jan 2027", "5 Jan 2027, 09:30 GMT+11"];
    expect(days.map((day) => matches(day, "Australia/Sydney"))).toEqual([false, true, true]);
    expect(() => matches("", "Mars/Base")).toThrow("must name a time zone");
  });
});

describe("finding documents", () => {
  it("lists newest first with titles and signers, across the base and the tail, a page at a time", async () => {
    const { ctx, create, voided, redacted, advance } = await signing();
    const first = await create({ title: "First" });
    advance(10);
    const gone = await voided();
    await redacted(gone);
    advance(10);
    const last = await create({ title: "Last" });

    const page = await find(ctx, undefined, { limit: 2 });

    expect(page.items).toMatchObject([
      { id: last.id, personal: { title: "Last", signers: [ADA, {}] } },
      { id: gone.id, personal: undefined, redaction: { reason: "subject-request" } },
    ]);
    expect(await find(ctx, undefined, { after: page.next })).toMatchObject({
      items: [{ id: first.id, personal: { title: "First" } }],
      next: undefined,
    });
  });

  it("finds by a code, an id or a signer's user id, and a redacted one only by its evidence", async () => {
    const { ctx, voided, redacted } = await signing();
    const wanted = await voided({ title: "Boat hire", signers: [{ ...ADA, name: "Cy Sample", subject: "user-77" }] });
    await voided();
    const { code } = wanted.certificate;
    const evidence = [
      code,
      code.toLowerCase().replaceAll("-", " "),
      `https://x.example/verify/${code}`,
      `${wanted.id}.pdf`,
      wanted.id.slice(-8),
    ];
    const personal = ["boat", "cy sample", "user-77"];

    for (const text of [...evidence, ...personal]) expect(idsOf(await find(ctx, text)), text).toEqual([wanted.id]);
    expect(await find(ctx, code)).toMatchObject({ searched: 1, next: undefined });
    for (const text of personal) expect(idsOf(await find(ctx, text, { seesPersonal: false })), text).toEqual([]);
    expect(JSON.stringify(await find(ctx, "", { seesPersonal: false }))).not.toMatch(/Boat|Sample|example/);

    await redacted(wanted);

    for (const text of evidence) expect(idsOf(await find(ctx, text)), text).toEqual([wanted.id]);
    for (const text of personal) expect(idsOf(await find(ctx, text)), text).toEqual([]);
  });

  it("says how many documents it could not search", async () => {
    const { ctx, create, content } = await signing();
    await create({ title: "Boat hire" });
    const intact = await create({ title: "Boat sale" });
    for (const [key, bytes] of content.objects) {
      content.objects.set(key, Buffer.from(bytes.toString("latin1").replace("Boat hire", "Goat hire"), "latin1"));
    }
    evictWhere(ctx, () => true);

    expect(await find(ctx, "boat")).toMatchObject({ items: [{ id: intact.id }], unreadable: 1 });
  });

  it("looks at 500 in a call, and goes on from there", { timeout: 120_000 }, async () => {
    const { ctx, create, advance } = await signing({ tuning: DEFAULT_TUNING });
    const oldest = await create({ title: "Needle" });
    advance(10);
    for (let count = 0; count < 505; count++) await create();

    const first = await find(ctx, "needle");

    expect(first).toMatchObject({ items: [], searched: 500 });
    const rest = await find(ctx, "needle", { after: first.next });
    expect(rest).toMatchObject({ items: [{ id: oldest.id }], searched: 6, next: undefined });
  });
});
