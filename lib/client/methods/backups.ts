import type { OutputOf } from "../../app/api/registry.ts";
import { backupId } from "../../features/backups/backup-id.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { Request, WaitOptions } from "../calls/follow.ts";
import {
  completed,
  type IntakeReport,
  namingGiveUps,
  type RestoreOptions,
  reportOn,
} from "../transfer/intake-report.ts";
import type { Call } from "../transports/transport.ts";
import type { VerifyOptions } from "./requests.ts";

export type Backups = OutputOf<"listBackups">;

export type NewBackup = Backups["backups"][number] & { readonly store: string; readonly request: Request };

export interface BackupMethods {
  /** Makes a managed backup, and returns once it is closed. With `verify: "all"` it shares nothing with earlier ones. */
  backup(options?: WaitOptions & VerifyOptions): Promise<NewBackup>;
  /** Newest first. With `examine` it looks for missing objects in large backups too. */
  backups(options?: { readonly examine?: boolean }): Promise<Backups>;
  /** `null` stops scheduled backups. */
  scheduleBackups(everyHours: number | null): Promise<void>;
  /** Restores a managed backup, by its id or as "latest". */
  restore(backup: string, options?: RestoreOptions): Promise<IntakeReport>;
}

export function backupMethods(call: Call, store: string): BackupMethods {
  return {
    async backup(options = {}) {
      const request = await completed(call, await call("backUp", { store, verify: options.verify }), options);
      const result = request.results.at(-1);
      if (!result?.verified) throw failed("backup_failed", `Request ${request.id} ended with no backup.`);
      const { image, objects, bytes } = result.verified;
      return {
        id: backupId(store, image),
        store,
        generation: result.generation,
        at: result.at,
        objects,
        bytes,
        condition: result.intake?.lost || result.intake?.unreadable ? "has-losses" : "sound",
        request,
      };
    },
    backups: (options) => call("listBackups", { ...options, store }),
    scheduleBackups: async (everyHours) => void (await call("scheduleBackups", { store, everyHours })),
    restore(backup, options = {}) {
      const { salvage, giveUp, limit } = options;
      return namingGiveUps(options, async (dryRun) =>
        reportOn(call, store, await call("restoreBackup", { store, backup, salvage, giveUp, limit, dryRun }), options),
      );
    },
  };
}
