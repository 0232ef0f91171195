import type { IntakeReport, RestoreOptions } from "../transfer/intake-report.ts";
import type { Bundled, Exported, ExportOptions } from "../transfer/receive-folder.ts";
import type { ImportOptions, IntakeOptions } from "../transfer/send-copy.ts";
import type { Call } from "../transports/transport.ts";

export type { Bundled, Exported, ExportOptions, ImportOptions, IntakeOptions, IntakeReport, RestoreOptions };

export interface TransferMethods {
  /** Adds a Graft store folder or bundle to the store, and creates a store that is new. A refusal changes nothing. */
  import(directory: string, options?: ImportOptions): Promise<IntakeReport>;
  /** Writes a Graft store folder, which counts as an outside copy. The destination must be absent or empty. */
  export(directory: string, options?: ExportOptions): Promise<Exported>;
  /** Writes a Graft backup bundle, which counts as an outside copy. */
  backupTo(directory: string, options?: ExportOptions): Promise<Bundled>;
  /** Restores a bundle that `backupTo` wrote for this store. */
  restoreFrom(directory: string, options?: IntakeOptions): Promise<IntakeReport>;
}

export function transferMethods(call: Call, store: string): TransferMethods {
  const sender =
    (purpose: "import" | "restore"): TransferMethods["import"] =>
    async (directory, options) =>
      (await import("../transfer/send-folder.ts")).sendFolder({ ...options, call, store, purpose }, directory);
  return {
    import: sender("import"),
    restoreFrom: sender("restore"),
    export: async (directory, options = {}) =>
      (await import("../transfer/receive-folder.ts")).exportFolder(call, store, directory, options),
    backupTo: async (directory, options = {}) =>
      (await import("../transfer/receive-folder.ts")).exportBundle(call, store, directory, options),
  };
}
