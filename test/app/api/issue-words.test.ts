import { expect, it } from "vitest";
import { z } from "zod";
import { parseInput } from "../../../lib/app/api/definition/parse.ts";

it.each([
  [z.string().min(1), "", "Must not be empty"],
  [z.string(), undefined, "Must be given"],
  [z.string(), 1, "Must be text"],
  [z.int(), 1.5, "Must be a whole number"],
  [z.int().min(1), 0, "Must be at least 1"],
  [z.number().positive(), 0, "Must be more than 0"],
  [z.array(z.int()).max(1), [1, 2], "Must have at most 1 item"],
  [z.string().length(4), "a", "Must have exactly 4 characters"],
  [z.enum(["a", "b"]), "c", 'Must be one of "a", "b"'],
  [z.url(), "c", "Must be a URL"],
  [z.strictObject({}), { typo: 1 }, 'There is no field "typo"'],
  [z.union([z.string(), z.int()]), true, "Has none of the forms that are allowed"],
  [z.string().regex(/a/, "Expected an a"), "b", "Expected an a"],
])("says what is wrong in plain words: %#", (schema, field, words) => {
  const input = z.object({ field: schema });
  for (const each of [input, z.compile(input)]) {
    expect(() => parseInput(each, { field }, "The input")).toThrow(`The input is not valid. field: ${words}`);
  }
});
