import { z } from "zod";
import { receiptsOf } from "../../../features/receipts/issue.ts";
import { journalPage } from "../../../features/receipts/journal-export.ts";
import { findRequest, getRequest } from "../../../forget/requests/request-table.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { conflict } from "../../../kernel/errors/errors.ts";
import { defineOperation } from "../definition/operation.ts";
import { inRequestPath, requestIdOf } from "./request-access.ts";

export const getReceipts = defineOperation({
  summary: "Gives a request's signed receipts: one for each finished pass, first pass first",
  method: "GET",
  path: "/stores/{store}/requests/{request}/receipts",
  access: ["request", "approve", "audit", "restore", "admin"],
  input: z.object(inRequestPath),
  output: z.object({ receipts: z.array(z.string().describe("A compact JWS")) }),
  async handler(ctx, _caller, path) {
    const id = requestIdOf(path);
    const kind = (await findRequest(ctx, id))?.kind;
    if (kind === "search") throw conflict("wrong_kind", `Request ${id} is a search, which has no receipt of its own.`);
    if (kind === "access") {
      throw conflict("wrong_kind", `Request ${id} asks for access, which removes nothing and so has no receipt.`, {
        next: `forgetgate register show ${id}`,
      });
    }
    const receipts = await receiptsOf(ctx, id);
    // Refuses a request that does not exist, where an empty list would say "not finished yet".
    if (receipts.length === 0) await getRequest(ctx, id);
    return { receipts };
  },
});

export const exportJournal = defineOperation({
  summary: "Gives the journal's entries byte for byte, and after the last one a signed seal",
  method: "GET",
  path: "/stores/{store}/journal",
  access: ["audit", "admin"],
  input: z.object({ store, after: z.coerce.number<number>().int().min(0).optional() }),
  output: z.object({ items: z.array(z.string().describe("One line of the export")), next: z.int().optional() }),
  handler: (ctx, _caller, { store, after }) => journalPage(ctx, store, after),
});
