import { z } from "zod";
import * as deletes from "../../../forget/deletes/delete.ts";
import { deleteResult, deleteTarget } from "../../../forget/deletes/schemas.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { defineOperation } from "../definition/operation.ts";

export const deleteItems = defineOperation({
  summary: "Deletes ids, or all with a prefix. Nothing reads them from then on, and their bytes go within an hour.",
  method: "POST",
  path: "/stores/{store}/artifacts/delete",
  access: ["write"],
  input: z.strictObject({ store, ...deleteTarget.shape }),
  output: deleteResult,
  usesMemo: true,
  handler: (ctx, _caller, { store, ...target }, _body, memo) => deletes.deleteItems(ctx, store, target, memo),
});
