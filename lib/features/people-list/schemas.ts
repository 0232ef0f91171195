import { z } from "zod";
import { HIDDEN_CHOICES } from "./options.ts";
import { MAX_NAMED_ROWS } from "./row-numbers.ts";

const namedRows = z.array(z.int().min(1)).max(MAX_NAMED_ROWS).readonly().optional();

const rows = z.array(z.int());

export const listOptions = z.object({
  column: z
    .string()
    .min(1)
    .max(256)
    .optional()
    .describe("A header, a letter, or a number from 1. Needed unless exactly one column holds email addresses."),
  sheet: z.string().max(256).optional(),
  encoding: z.string().max(32).optional().describe("Of a text file. The default is utf-8."),
  hidden: z.enum(HIDDEN_CHOICES).optional().describe("For hidden rows, columns and sheets. The default is to refuse."),
  skipRows: namedRows.describe("Rows to leave out"),
  takeRows: namedRows.describe("Rows to read as people, although they would be refused or taken as headings"),
});

export const peopleList = z.object({
  people: z
    .array(z.object({ identifier: z.string(), row: z.int() }))
    .describe("Distinct and as typed, each with the first row that names them, from 1"),
  subjects: z
    .array(z.string())
    .describe("What to erase: the same, and then other spellings from repeats, under which older data may lie"),
  sheet: z.string().optional(),
  column: z.int(),
  headings: z.array(z.object({ row: z.int(), text: z.string() })).describe("Rows taken as a title or header"),
  duplicates: rows.describe("Rows that repeat an earlier identifier"),
  skipped: rows,
  hidden: rows.describe("Hidden rows that were left out"),
  otherSheets: z.array(z.string()).describe("Sheets that hold something, and were not read"),
});
