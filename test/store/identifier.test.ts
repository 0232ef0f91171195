import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { addressFault, formerSpellings, normalizeIdentifier } from "../../lib/store/identifiers/identifier.ts";

const UUID = "0e980097-59fd-4047-b609-366c6d5bb1b3";

const SPELLINGS = {
  "a@example.org": [
    "Sample Person <a@example.org>",
    "Sample\u00a0Person<A@Example.ORG>",
    "Person, Sample <a@example.org>",
    '"Person, Sample" <a@example.org>;',
    '"Sample <HR>" <a@example.org>',
    "Sample [HR] < a@example.org. >",
    "Sample Person [mailto:a@example.org]",
    "a@example.org <mailto:a@example.org>",
    '"A@example.org" <a@example.org>',
    "a@example.org (Sample Person)",
    "<a@example.org>",
    "'a@example.org'",
    "“a@example.org”",
    "(a@example.org).",
    "MAILTO:a@example.org",
    "mailto:a%40example.org?subject=Erase%20me",
    "a@\u200bexample.org",
    "\ufeffa\u200d@exam\u00adple\u2066.org\u2069",
    "a@example.org.",
    "a@example.org,",
    "a@ｅｘａｍｐｌｅ。org",
  ],
  "a@xn--bcher-kva.example": ["a@bücher.example", "A@BU\u0308CHER.example.", "Ä <a@XN--BCHER-KVA.example>"],
  "o'neil+tag@example.org": ["'O'Neil+Tag@example.org'", "mailto:o'neil+tag@example.org"],
  [UUID]: [UUID.toUpperCase(), `{${UUID.toUpperCase()}}`, `urn:uuid:${UUID}`, UUID.replace("-", "-\u200b")],
  "+14155550123": [
    "+1 (415) 555-0123",
    "+1.415.555.0123",
    "(+1) 415 555 0123",
    "tel:+1-415-555-0123",
    "\u202a+1\u00a0415\u2011555\u20110123\u202c",
    "＋１４１５５５５０１２３",
  ],
  "+14155550123;ext=12": ["+1 415 555 0123 ext. 12", "+1 415 555 0123 x12", "tel:+1-415-555-0123;ext=12"],
  "+442079460958": ["+44 (0)20 7946 0958", "+4402079460958"],
  "+390612345678": ["+39 06 1234 5678"],
  "User-7": [" User\u200b-7\t"],
  "123": [123],
  "-1001234567890": [-1001234567890],
};

describe("an identifier", () => {
  it.each(Object.entries(SPELLINGS).flatMap(([normal, all]) => [normal, ...all].map((given) => [given, normal])))(
    "%s is read as %s",
    (given, normal) => {
      expect(normalizeIdentifier(given)).toBe(normal);
      expect(addressFault(given)).toBeUndefined();
    },
  );

  it.each([
    ["User-7", "user-7"],
    ["00123", "123"],
    ["user.", "user"],
    ["a.b@example.org", "ab@example.org"],
    ["a+x@example.org", "a@example.org"],
    ["a(1)@example.org", "a(2)@example.org"],
    ["a@faß.example", "a@fass.example"],
    ["é@007", "é@7"],
    ["a@bücher.example/1", "a@bücher.example/2"],
    ["(415) 555-0123", "+14155550123"],
    ["0014155550123", "+14155550123"],
    ["415-555-0123", "4155550123"],
    ["+1.5", "+15"],
    ["+14155550123 x1", "+14155550123 x2"],
    ["+1415555012३", "+1415555012४"],
    ["0E98009759FD4047B609366C6D5BB1B3", "0e98009759fd4047b609366c6d5bb1b3"],
    ["@Name:example.org", "@name:example.org"],
    ["b@example.org <a@example.org>", "a@example.org"],
    ["👩\u200d💻", "👩💻"],
    ["می\u200cرود", "میرود"],
    ["\u3164", "\u3164\u3164"],
  ])("%s is not %s", (one, other) => {
    expect(normalizeIdentifier(one)).not.toBe(normalizeIdentifier(other));
    expect(formerSpellings(one)).not.toContain(normalizeIdentifier(other));
  });

  it.each([
    [1.5, "1.5 is not a whole number"],
    [Number.NaN, "NaN is not a whole number"],
    [2 ** 53, "9007199254740992 is not a safe integer"],
  ])("%d is refused", (given, words) => {
    expect(() => normalizeIdentifier(given)).toThrow(words);
  });

  it("is left as it is if it nests more comments than any address does", () => {
    const nested = `a@example.org ${"(".repeat(100)}${")".repeat(100)}`;
    expect(normalizeIdentifier(nested)).toBe(nested);
  });

  const pieces = [
    ..."aZ09@@.,;<>()[]{}\"' +-%?üİßΣ。＠\u0308\u200b\u200d\u00ad\ufe0f👩",
    "mailto:",
    "tel:",
    "%40",
    "%20",
  ];
  const wholes = ["a@example.org", "xn--bcher-kva", "+44 (0)20", "79460958", "+1", "4155550123", " x1", UUID];
  const texts = fc.array(fc.constantFrom(...pieces, ...wholes), { minLength: 1, maxLength: 9 });
  const identifiers = texts.map((parts) => parts.join("")).filter((text) => /[^\s\u200b-\u200d]/u.test(text));

  it("is unchanged by being normalised again", () => {
    fc.assert(
      fc.property(identifiers, (text) => {
        const normal = normalizeIdentifier(text);
        expect(normalizeIdentifier(normal)).toBe(normal);
        expect(formerSpellings(text)).not.toContain(normal);
      }),
      { numRuns: 5000 },
    );
  });
});

describe("the former spellings", () => {
  it.each(["user-1", "00123", 123, "a@example.org", "A.b+c@Example.org", "@name:example.org"])(
    "of %s are none",
    (given) => expect(formerSpellings(given)).toEqual([]),
  );

  it.each([
    ["Sample Person <A@example.org>", "Sample Person <A@example.org>"],
    [" A@\u200bexample.org", "a@\u200bexample.org"],
    ["A@example.org.", "a@example.org."],
    ["a@xn--bcher-kva.example", "a@bücher.example"],
    ["Sample <a@Bücher.example>", "a@bücher.example"],
    [UUID, UUID.toUpperCase()],
    [UUID, `{${UUID.toUpperCase()}}`],
    ["+14155550123", "+1 (415) 555-0123"],
    ["+1.415.555.0123", "+1 415 555 0123"],
    ["+44 20 7946 0958", "+44-20-7946-0958"],
  ])("of %s include %s", (given, former) => {
    expect(formerSpellings(given)).toContain(former);
  });
});

describe("a fault in an address", () => {
  it.each([
    ["a@example.org, b@example.org", "more than one"],
    ["A <a@example.org>; B <b@example.org>", "more than one"],
    ["a@example.org (b@example.org)", "more than one"],
    ["mailto:a@example.org?cc=b@example.org", "more than one"],
    ["a@@example.org", "doubled @"],
    ["a@", "nothing after"],
    ["@example.org", "nothing before"],
    ["a @example.org", "a space"],
    ["Sample Person a@example.org", "a space"],
    ["a@example,org", "a comma"],
    ["a@example..org", "stray dot"],
    ['"a@example.org', "stray quote"],
    ["Sample Person <a@example.org", "between < and >"],
    ["a＠example.org", "full-width"],
    ["mailto:", "no address"],
  ])("is found in %s", (given, words) => {
    expect(addressFault(given)).toContain(words);
  });

  it.each(["@name:example.org", "@name", "@name@example.org", "ada@localhost", "Sample Person", "auth0|5f7c"])(
    "is not found in %s",
    (given) => expect(addressFault(given)).toBeUndefined(),
  );
});
