import { z } from "zod";
import * as managed from "../../../features/backups/managed.ts";
import * as schedule from "../../../features/backups/schedule.ts";
import { CONDITIONS, examineBackups } from "../../../features/health/backup-condition.ts";
import { glanceAtBackups } from "../../../features/health/list-backups.ts";
import { adopted } from "../../../features/transfer/schemas.ts";
import { requestView } from "../../../forget/requests/schemas.ts";
import { submitRequest } from "../../../forget/requests/submit.ts";
import { generation, store, time } from "../../../kernel/common/schemas.ts";
import { enter } from "../../../storage/journal/gate.ts";
import { verifyAll } from "../../../storage/journal/schemas.ts";
import { defineOperation } from "../definition/operation.ts";
import { giveUp, listLimit } from "../schemas/transfer.ts";
import { replayRequest } from "./request-access.ts";

const everyHours = z
  .int()
  .min(1)
  .max(366 * 24)
  .nullable()
  .describe("Null: on demand only");

export const backUp = defineOperation({
  summary: "Starts a managed backup",
  method: "POST",
  path: "/stores/{store}/backups",
  access: ["admin", "restore"],
  input: z.strictObject({ store, verify: verifyAll.optional() }),
  output: requestView,
  handler: (ctx, caller, { store, verify }) =>
    submitRequest(ctx, store, { kind: "backup", by: caller.principal, verify }),
  replay: replayRequest,
});

export const listBackups = defineOperation({
  summary: "Lists the managed backups, newest first, with their condition and schedule",
  method: "GET",
  path: "/stores/{store}/backups",
  access: ["admin", "restore", "audit"],
  input: z.object({
    store,
    examine: z
      .boolean()
      .optional()
      .describe("Looks for missing objects in backups of over 100,000 records too, which is slow"),
  }),
  output: z.object({
    backups: z.array(
      z.object({
        id: z.string(),
        generation,
        at: time,
        objects: z.int(),
        bytes: z.int(),
        condition: z
          .enum(CONDITIONS)
          .describe(
            "From its catalog, a listing and the last deep check. No payload is read. `has-losses`: it holds stubs.",
          ),
      }),
    ),
    everyHours,
  }),
  async handler(ctx, _caller, { store, examine }) {
    const head = await enter(ctx, store);
    const backups = (await (examine ? examineBackups : glanceAtBackups)(ctx, head)).map(
      ({ id, generation, at, image, condition }) => ({
        id,
        generation,
        at,
        objects: image.objects,
        bytes: image.bytes,
        condition,
      }),
    );
    return { backups, everyHours: head.backupEveryHours ?? null };
  },
});

export const scheduleBackups = defineOperation({
  summary: "Sets how often a managed backup is made",
  method: "POST",
  path: "/stores/{store}/backups/schedule",
  access: ["admin"],
  input: z.strictObject({ store, everyHours }),
  output: z.object({ everyHours }),
  async handler(ctx, caller, { store, everyHours }) {
    await schedule.scheduleBackups(ctx, store, everyHours, caller.principal);
    return { everyHours };
  },
});

export const restoreBackup = defineOperation({
  summary: "Adds what a managed backup holds to the store, and repairs what is damaged",
  method: "POST",
  path: "/stores/{store}/backups/restore",
  access: ["restore"],
  input: z.strictObject({
    store,
    backup: z.string().describe('A backup\'s id, or "latest"'),
    salvage: z.boolean().optional(),
    dryRun: z.boolean().optional(),
    giveUp,
    limit: listLimit,
  }),
  output: adopted,
  handler: (ctx, caller, { store, ...input }) => managed.restoreBackup(ctx, store, { ...input, by: caller.principal }),
});
