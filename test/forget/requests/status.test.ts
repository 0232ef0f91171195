import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { getRequest, updateRequest } from "../../../lib/forget/requests/request-table.ts";
import { REQUEST_STATUSES, STATUS_RULES } from "../../../lib/forget/requests/status.ts";
import { ADA, peopleWorld } from "../../features/people/people.ts";

it("refuses a change of status that the table does not allow", async () => {
  const { ctx, put, ask } = await peopleWorld();
  await put("chat", [ADA]);
  const { id } = await ask([ADA]);

  for (const status of ["running", "disposing", "complete"] as const) {
    await expect(updateRequest(ctx, id, () => ({ status }))).rejects.toMatchObject({ code: "illegal_status" });
  }
  expect((await getRequest(ctx, id)).status).toBe("awaiting");
});

it("is the table that the manual shows", () => {
  const page = readFileSync(new URL("../../../docs/concepts.md", import.meta.url), "utf8");
  const shown = REQUEST_STATUSES.map((status) => {
    const row = page.split("\n").find((line) => line.startsWith(`| \`${status}\` |`));
    return row.split("|").at(-2).match(/\w+/g) ?? [];
  });

  expect(shown).toEqual(REQUEST_STATUSES.map((status) => STATUS_RULES[status].next));
});
