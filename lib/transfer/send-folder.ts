import { existsSync } from "node:fs";
import { join } from "node:path";
import { follow, type WaitOptions } from "../client/follow.ts";
import type { Call } from "../client/transport.ts";
import { ForgetgateError, hasCode, invalid } from "../core/errors.ts";
import { openBundle } from "../graft/bundle.ts";
import type { OnFolderProgress } from "../graft/folder-progress.ts";
import { type OpenedFolder, openFolder } from "../graft/folder-reader.ts";
import { type GraftLimits, NO_LIMITS } from "../graft/limits.ts";
import type { GraftRecord } from "../graft/record.ts";
import { RESERVED_PREFIX } from "../store/save.ts";
import { type IntakeReport, NO_INTAKE, reportOn } from "./intake-report.ts";
import { foreignReserved, interrupted, restarting } from "./refusals.ts";
import { screenFolder } from "./screen-folder.ts";
import { sendParts } from "./send-parts.ts";
import { WIRE_FORMAT } from "./wire.ts";

// The client's half of an import, or of a restore from a bundle.

export interface IntakeOptions extends WaitOptions {
  /** Leave out what was forgotten, in place of refusing. It needs the role `restore`. */
  readonly salvage?: boolean;
  /** Report what would happen, and leave the store as it is. */
  readonly dryRun?: boolean;
  /** The receipt of a bundle, as parsed JSON. */
  readonly receipt?: unknown;
  readonly onFolderProgress?: OnFolderProgress;
}

interface Transfer extends IntakeOptions {
  readonly call: Call;
  readonly store: string;
  readonly purpose: "import" | "restore";
}

async function openSource(
  transfer: Transfer,
  directory: string,
  limits: Partial<GraftLimits>,
  willCertify: boolean,
): Promise<OpenedFolder> {
  const { call, store, purpose, salvage, receipt, onFolderProgress: onProgress } = transfer;
  const isBundle = ["bundle.json", "objects"].some((name) => existsSync(join(directory, name)));
  const isStore = existsSync(join(directory, "store.json"));
  if (purpose === "import" && receipt === undefined && (isStore || !isBundle)) {
    return openFolder(directory, limits, { onProgress, willCertify });
  }
  if (isStore && !isBundle) {
    throw invalid("invalid_bundle", `${JSON.stringify(directory)} is a Graft store folder, and not a bundle.`, {
      next: `forgetgate import ${store} DIR takes it in, with no receipt.`,
    });
  }
  const { folder, receipt: computed } = await openBundle(directory, { receipt, limits, onProgress, willCertify });
  const { scope, generation, manifest } = computed;
  await call("admitBundle", { store, bundle: { scope, generation, manifest }, purpose, salvage });
  return folder;
}

/** All that can refuse a folder happens before its store is created. */
async function certifyForNewStore(folder: OpenedFolder, dryRun: boolean): Promise<void> {
  const reserved = folder.inventory.revisions.find(({ id }) => id.startsWith(RESERVED_PREFIX));
  if (reserved) throw foreignReserved(reserved.digest, reserved.id);
  await (dryRun ? folder.certify() : folder.checkPayloads());
}

async function attempt(transfer: Transfer, directory: string): Promise<IntakeReport> {
  const { call, store, salvage = false, dryRun = false } = transfer;
  const restores = salvage || transfer.purpose === "restore";
  const { exists, hasForgotten, limits } = await call("importTerms", { store });
  const folder = await openSource(transfer, directory, transfer.purpose === "restore" ? NO_LIMITS : limits, !exists);
  if (!exists) await certifyForNewStore(folder, dryRun);
  if (!exists && dryRun) return { store, generation: 1, dryRun, ...NO_INTAKE, added: folder.recordCount };

  const gone = hasForgotten ? await screenFolder(call, store, folder.inventory, salvage) : new Set();
  const isSent = ({ kind, digest }: GraftRecord): boolean => (kind === "content" ? !hasForgotten : !gone.has(digest));
  const terms = await call("startStaging", { store, format: WIRE_FORMAT });
  const staged = { store, staging: terms.staging };
  // A discard that fails must not hide the error that led to it. The schedule disposes of what it leaves.
  const discard = (): Promise<unknown> =>
    call("discardStaging", staged)
      .then(({ id }) => follow(call, store, id))
      .catch(() => {});
  const adopted = await sendParts(call, store, terms, folder, { isSent, dryRun })
    .then((parts) =>
      restores
        ? call("restoreStaged", { ...staged, parts, dryRun, salvage })
        : call("importStaged", { ...staged, parts, dryRun }),
    )
    .catch(async (error: unknown) => {
      await discard();
      // Either means that something was forgotten after the screening.
      throw hasCode(error, "orphan_content") || (salvage && hasCode(error, "forgotten")) ? interrupted(store) : error;
    });
  if (dryRun) await discard();
  const report = await reportOn(call, store, adopted, transfer);
  const orphans = hasForgotten ? folder.inventory.orphans.length : 0;
  return { ...report, forgotten: report.forgotten + gone.size, orphans: report.orphans + orphans };
}

export async function sendFolder(transfer: Transfer, directory: string): Promise<IntakeReport> {
  try {
    return await restarting(() => attempt(transfer, directory));
  } catch (error) {
    if (!(error instanceof ForgetgateError) || error.category !== "invalid" || error.next) throw error;
    const next = `Nothing was taken in. Mend the cause or use another copy, and run the ${transfer.purpose} again.`;
    throw invalid(error.code, error.message, { cause: error, next });
  }
}
