import { evidenceId } from "../../../lib/features/evidence/names.ts";
import { rowNamed } from "../../../lib/features/evidence/planning-rule.ts";
import type { Explanation } from "../../../lib/features/preview/explain.ts";
import { concludeAttempt } from "../../../lib/forget/candidate/conclude.ts";
import type { Blueprint } from "../../../lib/forget/planner/blueprint.ts";
import type { Claim } from "../../../lib/forget/planner/claim.ts";
import { effectHandles, heldBackRows } from "../../../lib/forget/planner/effect.ts";
import type { Context } from "../../../lib/kernel/ports/context.ts";
import { ROOT } from "../../../lib/storage/catalog/graph.ts";
import { sharesObject } from "../../../lib/storage/catalog/inventory.ts";

// Row numbers, and so the order of lists, depend on what was loaded when. These summaries have neither.

const sorted = <T>(items: Iterable<T>): string[] => Array.from(items, (item) => JSON.stringify(item)).sort();

async function claimSummary(ctx: Context, blueprint: Blueprint, claim: Claim) {
  const { inventory, keeps, rule } = blueprint;
  const { effect } = claim;
  const named = (rows: Iterable<number>) =>
    sorted(Array.from(rows, (row) => `${inventory.name(row)} ${inventory.handle(row)}`));
  const removed = [...effect.removed.keys()];
  const stays = blueprint.stays(claim);
  const isObjectKept = (row: number) =>
    inventory.byContent
      .all(inventory.content(row).slice(0, 32))
      .some((other) => keeps(other) && sharesObject(inventory, row, other));
  const redactionOf = (record: string) =>
    (["certificate", "redaction"] as const).map((piece) =>
      named([rowNamed(inventory, evidenceId(record, piece)) ?? []].flat()),
    );
  return {
    roots: named([...effect.reach.keys()].filter((row) => effect.reach.get(row) === ROOT)),
    removed: named(removed),
    held: heldBackRows(effect)
      .map((row) => `${named([row])} by ${effect.heldBy(row)}`)
      .sort(),
    effect: [...effectHandles(inventory, claim)],
    counts: blueprint.counts(claim),
    // Any survivor may stand for a shared payload.
    shared: sorted(stays.shared.map((row) => inventory.content(row))),
    siblings: named(stays.siblings),
    keptLargePayloads: named(removed.filter((row) => inventory.isExternal(row) && isObjectKept(row))),
    people: (await blueprint.people(ctx, claim))?.map((person) => ({
      ...person,
      aliases: sorted(person.aliases),
      ownNames: sorted(person.ownNames),
      records: sorted(person.records),
    })),
    evidence: blueprint.evidence(claim),
    unfinished: sorted(effect.unfinished),
    redactions: sorted([...new Set(removed.flatMap((row) => rule.unitOf(inventory, row) ?? []))].map(redactionOf)),
    barred: sorted(blueprint.barred(claim)),
    isAuthorized: blueprint.isAuthorized(claim),
    hasWork: blueprint.hasWork(claim),
  };
}

/** All that a plan decides, for each claim and for the journal. */
export async function planSummary(ctx: Context, blueprint: Blueprint) {
  const verified = { image: blueprint.head.image, letGo: undefined, bytesRead: 0 };
  const { generation, tombstones } = await concludeAttempt(ctx, blueprint, verified);
  return {
    claims: await Promise.all(blueprint.claims.map((claim) => claimSummary(ctx, blueprint, claim))),
    generation,
    tombstones,
  };
}

export function explanationSummary({ items, stays, others, ...rest }: Explanation) {
  return {
    ...rest,
    // An item may be reached by several paths, and a stream is shown by whichever of its decisions comes first.
    items: sorted(
      items.map(({ via, ...item }) => ({
        ...(item.kind === "decision" ? { name: item.name } : item),
        isRoot: via === null,
      })),
    ),
    stays: { shared: stays.shared.length, siblings: sorted(stays.siblings) },
    others: others && { ...others, items: sorted(others.items) },
  };
}
