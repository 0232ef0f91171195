import { pMapIterable } from "p-map";
import { takingTurns } from "../../kernel/ports/turns.ts";
import { openBase } from "../../storage/base/base-objects.ts";
import type { CatalogLeaf } from "../../storage/base/catalog-leaf.ts";
import type { CatalogSpan, Run } from "../../storage/base/descriptor.ts";
import { PinnedReader } from "../../storage/base/pinned-reader.ts";
import { allLeaves, TREE_CONCURRENCY } from "../../storage/base/span-tree.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { ScrubStep } from "./step.ts";

/** The runs of the live base. None if it is damaged or has an earlier format, which has no index. */
export async function liveRuns({ ctx, store }: ScrubStep): Promise<readonly Run[]> {
  const base = await unlessDamaged(openBase(ctx, "content", store, (await enter(ctx, store)).image));
  return !base || base.descriptor.isFormer ? [] : base.descriptor.runs;
}

/**
 * Shows each leaf of a run's catalog to `visit`, in order. If a Forget replaces leaves meanwhile, it goes on with the new
 * ones, and answers "changed". "unreadable" means that the run is damaged, or has been merged away.
 */
export async function scanRun(
  step: ScrubStep,
  run: Run,
  visit: (leaf: CatalogLeaf, span: CatalogSpan) => void,
): Promise<"whole" | "changed" | "unreadable"> {
  const reader = new PinnedReader(step.ctx, "content", { afresh: true });
  const worked = takingTurns(step.ctx.clock);
  let nextOrdinal = 0;
  const scanOn = async ({ catalog }: Run): Promise<true> => {
    const spans = (await allLeaves(reader, catalog)).filter(({ ordinal }) => ordinal >= nextOrdinal);
    const read = async (span: CatalogSpan): Promise<[CatalogLeaf, CatalogSpan]> => [await reader.leaf(span), span];
    for await (const [leaf, span] of pMapIterable(spans, read, { concurrency: 2 * TREE_CONCURRENCY })) {
      visit(leaf, span);
      step.readings.faults.set(span.key, undefined);
      nextOrdinal = leaf.ordinal(leaf.length - 1) + 1;
      await worked(leaf.length);
    }
    return true;
  };
  const versionOf = ({ catalog }: Run): string => catalog.map(({ key }) => key).join();
  let current = run;
  while (!(await unlessDamaged(scanOn(current)))) {
    const newer = (await liveRuns(step)).find(({ name }) => name === run.name);
    if (!newer || versionOf(newer) === versionOf(current)) return "unreadable";
    current = newer;
  }
  return current === run ? "whole" : "changed";
}
