import { z } from "zod";
import { HIDDEN_CHOICES, LIST_FORMATS } from "../../../features/people-list/options.ts";
import { MAX_NAMED_ROWS } from "../../../features/people-list/row-numbers.ts";
import { issueRowMap, listRowsOf } from "../../../features/register/list-rows.ts";
import { registeredPeopleOf } from "../../../features/register/outcomes.ts";
import { getRequest } from "../../../forget/requests/request-table.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { invalid } from "../../../kernel/errors/errors.ts";
import { handlesFor } from "../../../storage/journal/handles.ts";
import { defineOperation } from "../definition/operation.ts";
import { base64 } from "../schemas/common.ts";
import { REGISTRARS } from "../schemas/register.ts";
import { inRequestPath, requestIdOf } from "./request-access.ts";

const namedRows = z.array(z.int().min(1)).max(MAX_NAMED_ROWS).readonly().optional();
const rows = z.array(z.int());

export const readPeopleList = defineOperation({
  summary: "Reads the people in a CSV file or an xlsx workbook. Keeps nothing.",
  method: "POST",
  path: "/stores/{store}/people/read-list",
  access: REGISTRARS,
  input: z.strictObject({
    store,
    base64,
    column: z.string().min(1).max(256).optional().describe("A header, a letter, or a number from 1"),
    sheet: z.string().max(256).optional(),
    encoding: z.string().max(32).optional().describe("Of a text file. The default is utf-8."),
    hidden: z
      .enum(HIDDEN_CHOICES)
      .optional()
      .describe("For hidden rows, columns and sheets. The default is to refuse."),
    skipRows: namedRows.describe("Rows to leave out"),
    takeRows: namedRows.describe("Rows to read as people, although they would be refused or taken as headings"),
  }),
  output: z.object({
    people: z.array(z.object({ identifier: z.string(), row: z.int() })).describe("Distinct, and as typed"),
    subjects: z.array(z.string()).describe("What to erase: the same, and then any other spellings of them"),
    rowMap: z.string().describe("Give it to `forget` with `subjects`, so that the request keeps their row numbers"),
    sheet: z.string().optional(),
    column: z.int(),
    headings: z.array(z.object({ row: z.int(), text: z.string() })).describe("Rows taken as a title or header"),
    duplicates: rows.describe("Rows that repeat an earlier identifier"),
    skipped: rows,
    hidden: rows.describe("Hidden rows that were left out"),
    otherSheets: z.array(z.string()).describe("Sheets that hold something, and were not read"),
  }),
  async handler(ctx, _caller, { store, base64, ...options }) {
    const { readList } = await import("../../../features/people-list/read.ts");
    const { rowsToKeep } = await import("../../../features/people-list/filed.ts");
    const bytes = Buffer.from(base64, "base64");
    const [reading, handles] = await Promise.all([readList(bytes, options), handlesFor(ctx, store)]);
    const kept = rowsToKeep(handles, bytes, reading, options.encoding);
    return { ...reading.list, rowMap: issueRowMap(handles, kept, reading.list.subjects) };
  },
});

export const listWithOutcomes = defineOperation({
  summary: "Gives back the list from which a request was filed, with each row's outcome. Keeps nothing.",
  method: "POST",
  path: "/stores/{store}/requests/{request}/list-outcomes",
  access: REGISTRARS,
  input: z.strictObject({
    ...inRequestPath,
    base64: base64.describe("The file that was filed"),
    format: z.enum(LIST_FORMATS).optional().describe("The default is the file's own"),
  }),
  output: z.object({ format: z.enum(LIST_FORMATS), base64: z.string() }),
  async handler(ctx, _caller, { base64, format, ...path }) {
    const request = await getRequest(ctx, requestIdOf(path));
    const kept = await listRowsOf(ctx, request);
    if (!kept) throw invalid("no_list", `Request ${request.id} has no row numbers from a list.`);
    const { reopenFiled } = await import("../../../features/people-list/filed.ts");
    const { withOutcomes } = await import("../../../features/people-list/outcomes.ts");
    const sheet = await reopenFiled(await handlesFor(ctx, request.store), Buffer.from(base64, "base64"), kept);
    const file = await withOutcomes(sheet, kept, { request, people: await registeredPeopleOf(ctx, request) }, format);
    return { format: file.format, base64: Buffer.from(file.bytes).toString("base64") };
  },
});
