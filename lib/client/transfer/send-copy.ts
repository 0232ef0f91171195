import { DEFAULT_LISTED, MAX_SCREENED } from "../../app/api/definition/limits.ts";
import type { OutputOf } from "../../app/api/registry.ts";
import type { Intent } from "../../features/transfer/copy-gate.ts";
import { foreignReserved, interrupted, restarting } from "../../features/transfer/refusals.ts";
import { type SaveTimes, saveTimesIn } from "../../features/transfer/save-times.ts";
import { WIRE_FORMAT } from "../../features/transfer/wire.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { hasCode, invalid } from "../../kernel/errors/errors.ts";
import type { BundleLabels } from "../../kernel/graft/bundle-descriptor.ts";
import type { CertifiedObjects } from "../../kernel/graft/certifier.ts";
import type { OnFolderProgress } from "../../kernel/graft/folder-progress.ts";
import type { OpenedFolder } from "../../kernel/graft/folder-reader.ts";
import { type GraftLimits, NO_LIMITS } from "../../kernel/graft/limits.ts";
import type { GraftRecord } from "../../kernel/graft/record.ts";
import { RESERVED_PREFIX } from "../../store/saves/save.ts";
import { follow } from "../calls/follow.ts";
import type { Call } from "../transports/transport.ts";
import { forTidying } from "../transports/wait-limits.ts";
import { firstIntake } from "./first-intake.ts";
import {
  type IntakeReport,
  NO_INTAKE,
  NO_ITEMS,
  namingGiveUps,
  type RestoreOptions,
  reportOn,
} from "./intake-report.ts";
import { ranksOf } from "./ranks.ts";
import { nameFromFolder, screenFolder } from "./screen-folder.ts";
import { type Sending, sendParts } from "./send-parts.ts";
import { partFromPeople } from "./without-people.ts";

// The client's half of an import, or of a restore from a bundle, once the copy is open.

export interface IntakeOptions extends RestoreOptions {
  /** The receipt of a bundle, as parsed JSON. */
  readonly receipt?: unknown;
  readonly onFolderProgress?: OnFolderProgress;
}

export interface ImportOptions extends IntakeOptions {
  /**
   * Take in another store's artifacts although nobody can be named as their people here. They are then listed as
   * unattributed, and that store's signed records are left out. It needs the role `restore`.
   */
  readonly withoutPeople?: boolean;
}

export interface Transfer extends ImportOptions {
  readonly call: Call;
  readonly store: string;
  readonly purpose: "import" | "restore";
}

export interface OpenedCopy {
  readonly folder: OpenedFolder;
  /** Of a bundle. */
  readonly labels?: BundleLabels | undefined;
}

export type OpenCopy = (limits: Partial<GraftLimits>, willCertify: boolean) => Promise<OpenedCopy>;

/** A folder, and what is to be sent of it. */
interface Chosen extends Pick<Sending, "isSent" | "forgotten"> {
  readonly folder: OpenedFolder;
  readonly times: SaveTimes | undefined;
}

/** Whether it mends damage, and so needs the role `restore`. */
function restores({ purpose, salvage = false, withoutPeople = false }: Transfer): boolean {
  return purpose === "restore" || salvage || withoutPeople;
}

function timing(folder: OpenedFolder, times: SaveTimes | undefined, takesStamps: boolean): Sending["timeOf"] {
  if (times && takesStamps) return ({ kind, digest }) => (kind === "content" ? undefined : times.stampOf(digest));
  const ranks = ranksOf(folder.inventory.revisions, times);
  return ({ digest }) => ranks.get(digest);
}

/** Stages the records and has them adopted. Whatever no request adopts is disposed of before this returns. */
async function stageAndAdopt(
  transfer: Transfer,
  intent: Intent,
  { folder, times, ...choice }: Chosen,
): Promise<OutputOf<"importStaged">> {
  const { call, store, salvage = false, dryRun = false, giveUp, limit } = transfer;
  const terms = await call("startStaging", { store, format: WIRE_FORMAT, ...intent });
  const staged = { store, staging: terms.staging };
  // A discard that fails must not hide the error that led to it. The schedule disposes of what it leaves.
  const discard = (): Promise<unknown> => {
    const tidying = forTidying(call);
    return tidying("discardStaging", staged)
      .then(({ id }) => follow(tidying, store, id))
      .catch(() => {});
  };
  const timeOf = timing(folder, times, terms.takesStamps);
  const adopted = await sendParts(call, store, terms, folder, { ...choice, timeOf, dryRun })
    .then((parts) =>
      restores(transfer)
        ? call("restoreStaged", { ...staged, parts, dryRun, limit, salvage, giveUp })
        : call("importStaged", { ...staged, parts, dryRun, limit }),
    )
    .catch(async (error: unknown) => {
      await discard();
      // Either means that something was forgotten after the screening.
      throw hasCode(error, "orphan_content") || (salvage && hasCode(error, "forgotten")) ? interrupted(store) : error;
    });
  if (dryRun) await discard();
  return adopted;
}

/** A copy that the server has taken over, and what its report still needs of the folder. */
interface HandedOver extends Pick<IntakeReport, "orphans" | "withoutPeople"> {
  readonly adopted: OutputOf<"importStaged">;
  readonly intent: Intent;
  /** Only a salvage leaves out records that must be named. Any other run lets this go, since it takes much memory. */
  readonly inventory: CertifiedObjects | undefined;
}

/** The dry run for a store that does not exist needs no server, and gives its report at once. */
async function handOver(transfer: Transfer, open: OpenCopy): Promise<HandedOver | IntakeReport> {
  const { call, store, purpose, salvage = false, dryRun = false, withoutPeople, limit = DEFAULT_LISTED } = transfer;
  const { exists, hasForgotten, limits } = await call("importTerms", { store });
  const { folder, labels } = await open(purpose === "restore" ? NO_LIMITS : limits, !exists);
  const { inventory } = folder;
  const times = await saveTimesIn(folder);
  const reserved = inventory.revisions.filter(({ id }) => id.startsWith(RESERVED_PREFIX));
  const claimed = reserved.slice(0, withoutPeople ? MAX_SCREENED : 1).map(({ digest }) => digest);
  const copy = { manifest: folder.manifest.id, labels, times: times?.digest, reserved: claimed };
  const intent = { copy, purpose, salvage, withoutPeople };
  await call("admitCopy", { store, ...intent });

  const parted = withoutPeople ? partFromPeople(inventory) : undefined;
  if (!exists) {
    // All that can refuse a folder happens before its store is created.
    if (reserved[0] && !parted) throw foreignReserved(reserved[0].digest, reserved[0].id);
    await (dryRun ? folder.certify() : folder.checkPayloads());
  }
  if (!exists && dryRun) {
    const names = firstIntake(inventory, times?.digest, parted);
    const items = { ...NO_ITEMS, added: names.slice(0, limit), truncated: names.length > limit };
    return { store, generation: 1, dryRun, ...NO_INTAKE, added: names.length, items, withoutPeople: parted?.report };
  }

  const forgotten = hasForgotten ? await screenFolder(call, store, inventory, salvage) : new Set<Digest>();
  const isSent = ({ kind, digest }: GraftRecord): boolean =>
    kind === "content" ? !hasForgotten && digest !== times?.digest : !parted?.leftOut.has(digest);
  return {
    adopted: await stageAndAdopt(transfer, intent, { folder, times, isSent, forgotten }),
    intent,
    inventory: salvage ? inventory : undefined,
    orphans: hasForgotten ? inventory.orphans.length - (times ? 1 : 0) : 0,
    withoutPeople: parted?.report,
  };
}

async function attempt(transfer: Transfer, open: OpenCopy): Promise<IntakeReport> {
  const { call, store } = transfer;
  const outcome = await handOver(transfer, open);
  if (!("adopted" in outcome)) return outcome;
  const { adopted, intent, inventory, orphans, withoutPeople } = outcome;
  const report = await reportOn(call, store, adopted, transfer).catch(async (error: unknown) => {
    // A failed request keeps only a code. The gate says in words what has changed.
    if (hasCode(error, "generation_retired")) await call("admitCopy", { store, ...intent });
    throw error;
  });
  const keyed = report.items.leftOut.map(({ key }) => ({ key }));
  // As in `reportOn`, a failure to name what was done does not undo it.
  const leftOut = inventory ? await nameFromFolder(call, store, inventory, keyed).catch(() => keyed) : keyed;
  return {
    ...report,
    items: { ...report.items, leftOut },
    orphans: report.orphans + orphans,
    withoutPeople,
  };
}

export async function sendCopy(transfer: Transfer, open: OpenCopy): Promise<IntakeReport> {
  if (transfer.giveUp?.length && !restores(transfer)) {
    throw invalid("invalid_input", "A plain import gives nothing up.", {
      next: "Add --salvage, which acts as a restore.",
    });
  }
  return namingGiveUps(transfer, (dryRun) => restarting(() => attempt({ ...transfer, dryRun }, open)));
}
