import { z } from "zod";
import { LIST_FORMATS } from "../../../features/people-list/options.ts";
import { listOptions, peopleList } from "../../../features/people-list/schemas.ts";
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

export const readPeopleList = defineOperation({
  summary: "Reads the people in a CSV file or an xlsx workbook. Keeps nothing.",
  method: "POST",
  path: "/stores/{store}/people/read-list",
  access: REGISTRARS,
  input: z.strictObject({ store, base64, ...listOptions.shape }),
  output: peopleList.extend({
    rowMap: z.string().describe("Give it to `forget` with `subjects`, so that the request keeps their row numbers"),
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
