import { sum } from "../../kernel/common/collections.ts";
import { ignoring } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Descriptor } from "../../storage/base/descriptor.ts";
import { TooMuchToLoad } from "../../storage/base/load-budget.ts";
import {
  canDeferMerge,
  firstQuickRun,
  firstRunToMerge,
  firstSmallRun,
  isReadWhole,
} from "../../storage/base/merge-policy.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { hasWrongIndex } from "../../storage/image/wrong-index.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Hold } from "../../storage/journal/holds.ts";
import { tailRoot } from "../../storage/layout.ts";
import { loadAround, type Neighbourhood } from "../../store/access/neighbourhood.ts";
import { liveSite, loadExpectedImage } from "../../store/access/seen-tail.ts";
import { areBackupsCovered, areResavesCovered } from "./backup-cover.ts";
import type { BackupHolds } from "./backup-holds.ts";
import { heldInBackup } from "./backup-holds.ts";
import type { Claim, Order } from "./claim.ts";
import { loadReach } from "./load-reach.ts";
import { earlierReads } from "./stored-reads.ts";

/** What a plan has loaded of the live image, and what follows from that for the next image. */
export interface LoadedStore {
  readonly live: Inventory;
  /** Given if only part of the image is loaded. */
  readonly around: Neighbourhood | undefined;
  /** The live base, if the next can be made by changing it. Damage, stubs and an earlier format call for a new one. */
  readonly base: Descriptor | undefined;
  /** The runs from this one on are merged into a new run. */
  readonly firstMergedRun: number;
  /** Whether the replacement reads back every survivor, and not just what it writes. */
  readonly readsAll: boolean;
  readonly inBackup: BackupHolds;
}

export interface LoadOptions {
  /** The plan is for writing a candidate, so it also needs the runs that are merged. */
  readonly toBuild?: boolean;
  readonly whole?: boolean;
  /** It throws `TooMuchToLoad` rather than load all of a base that has more rows. */
  readonly mostWholeRows?: number;
  /** The request whose steps hand on what they read. */
  readonly readsOf?: string | undefined;
}

async function firstMergedRunFor(
  ctx: Context,
  head: JournalEntry,
  orders: readonly Order[],
  { runs }: Descriptor,
): Promise<number> {
  const { tuning } = ctx;
  if (orders.some(({ kind, source }) => source || kind === "backup")) return runs.length;
  const tailBytes = async (): Promise<number> =>
    sum(await ctx.content.list(tailRoot(liveSite(ctx, head))), ({ size }) => size);
  const cleanups = orders.filter(({ kind }) => kind === "cleanup");
  if (cleanups.length === 0) {
    // A Forget merges only so as not to add a run, and without a tail it adds none.
    const first = firstSmallRun(tuning, runs);
    return first < runs.length && (await tailBytes()) > 0 ? first : runs.length;
  }
  const sparesForget = cleanups.length < orders.length && canDeferMerge(tuning, runs);
  const first = sparesForget || cleanups.every(({ isQuick }) => isQuick) ? firstQuickRun(tuning, runs) : 0;
  return first + firstRunToMerge(tuning, runs.slice(first), await tailBytes());
}

/** Loads what a plan for these claims needs: in a large, sound store that is their reach, and otherwise everything. */
export async function loadStore(
  ctx: Context,
  head: JournalEntry,
  claims: readonly Claim[],
  holds: readonly Hold[],
  { toBuild = false, whole = false, mostWholeRows = Infinity, readsOf }: LoadOptions,
): Promise<LoadedStore> {
  const orders = claims.map(({ order }) => order);
  const forgets = orders.some(({ kind }) => kind === "forget");
  const verifiesAll = isReadWhole(ctx, head) || [head, ...orders].some(({ verify }) => verify === "all");
  let isDamaged =
    claims.some(({ damage, suspects }) => damage.length + suspects.length > 0) || (await hasWrongIndex(ctx, head));
  let merged: Promise<number> | undefined;
  const firstMergedRun = (descriptor: Descriptor): Promise<number> =>
    (merged ??= toBuild ? firstMergedRunFor(ctx, head, orders, descriptor) : Promise.resolve(descriptor.runs.length));

  const loadPart = async (around: Neighbourhood): Promise<LoadedStore | undefined> => {
    const backsUp = orders.some(({ kind }) => kind === "backup");
    const asksBackups = backsUp || (forgets && holds.length > 0);
    if (asksBackups && !(await areBackupsCovered(ctx, head, around))) return undefined;
    if (backsUp && !(await areResavesCovered(ctx, head, around))) return undefined;
    await loadReach(around, ctx.hooks.planning, claims, holds);
    const base = around.window.descriptor;
    return {
      live: around.inventory,
      around,
      base,
      firstMergedRun: await firstMergedRun(base),
      readsAll: verifiesAll,
      inBackup: new Map(),
    };
  };
  const takesAll = claims.some(({ order, roots, heldBack }) => order.source || (roots.everything && !heldBack));
  if (!(whole || isDamaged || takesAll || (verifiesAll && toBuild))) {
    const reads = readsOf === undefined ? undefined : await earlierReads(ctx, head, readsOf);
    const part = await loadAround(ctx, head, { reads, firstWholeRun: firstMergedRun, load: loadPart }).catch(
      (error: unknown) => {
        ignoring("damaged")(error);
        isDamaged = true;
      },
    );
    if (part) return part;
  }

  if (head.image.objects > mostWholeRows) throw new TooMuchToLoad();
  // First, so that the backup's catalog and the store's are not in memory together.
  const inBackup = await heldInBackup(ctx, head, forgets ? holds : []);
  const { inventory: live, descriptor } = await loadExpectedImage(ctx, head);
  const base = descriptor?.isPlain && !isDamaged && live.lost.size === 0 ? descriptor : undefined;
  const readsAll = verifiesAll || !descriptor || descriptor.isFormer || orders.some(({ kind }) => kind === "restore");
  return { live, around: undefined, base, firstMergedRun: base ? await firstMergedRun(base) : 0, readsAll, inBackup };
}
