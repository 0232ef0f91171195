import fc from "fast-check";
import { parsePhoneNumberFromString } from "libphonenumber-js/min";
import metadata from "libphonenumber-js/min/metadata";
import examples from "libphonenumber-js/mobile/examples";
import { expect, it } from "vitest";
import { canonicalPhone } from "../../lib/store/identifiers/phone.ts";

/** The rule by which handles are made, with no short cut. */
function parsedForm(number) {
  const parsed = parsePhoneNumberFromString(number);
  return parsed?.isValid() ? parsed.number : number;
}

const isFull = (number) => /^\+[1-9]\d{6,15}$/.test(number);

it("spells each country's numbers as the library does, after any short prefix", () => {
  const prefixes = ["", ...Array.from({ length: 10 }, (_, digit) => [`${digit}`, `0${digit}`, `${digit}0`]).flat()];
  const numbers = Object.entries(examples)
    .flatMap(([country, national]) =>
      prefixes.map((prefix) => `+${metadata.countries[country][0]}${prefix}${national}`),
    )
    .filter(isFull);
  expect(numbers.filter((number) => parsedForm(number) !== number).length).toBeGreaterThan(150);
  expect(numbers.map(canonicalPhone)).toEqual(numbers.map(parsedForm));
});

it("spells any digits as the library does", () => {
  const code = fc.constantFrom(...Object.keys({ ...metadata.country_calling_codes, ...metadata.nonGeographic }), "999");
  const number = fc.tuple(code, fc.stringMatching(/^\d{6,12}$/)).map((parts) => `+${parts.join("")}`);
  fc.assert(
    fc.property(number, (each) => canonicalPhone(each) === parsedForm(each)),
    { numRuns: 20_000 },
  );
});
