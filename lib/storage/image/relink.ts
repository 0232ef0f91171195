import pMap from "p-map";
import { parseDecision } from "../../kernel/graft/decision.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { parseRevision } from "../../kernel/graft/revision.ts";
import { parseSelection } from "../../kernel/graft/selection.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Entry, Located } from "../catalog/entry.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import type { Inventory } from "../catalog/inventory.ts";
import { readDocuments } from "../catalog/records.ts";
import type { Handles } from "../journal/handles.ts";

/** What a document says about a record that it needs. */
export type Prerequisite = Pick<Entry, "kind" | "name" | "nameHandle" | "digest" | "sequence">;

function identitiesIn(handles: Handles, document: Buffer, { kind }: Located): Prerequisite[] {
  const ofRevision = ({ id, revision }: Reference): Prerequisite => ({
    kind: "revision",
    name: id,
    nameHandle: handles("id", id),
    digest: revision,
    sequence: 0,
  });
  if (kind === "revision") return parseRevision(document).dependencies.map(ofRevision);
  if (kind === "selection") return parseSelection(document).roots.map(ofRevision);
  const { stream, selection, previous, sequence } = parseDecision(document);
  const needs: Prerequisite[] = [
    { kind: "selection", name: selection, nameHandle: handles("object", selection), digest: selection, sequence: 0 },
  ];
  if (previous === null) return needs;
  const nameHandle = handles("stream", stream);
  return [...needs, { kind: "decision", name: stream, nameHandle, digest: previous, sequence: sequence - 1 }];
}

/**
 * Rebuilds the edges that lead to lost rows, by reading the documents that need them: a lost row does not say what it
 * stood for, but those documents do. The lost rows can then be found by handle and by name. Returns what was learnt of
 * each.
 */
export async function relink(ctx: Context, inventory: Inventory): Promise<Map<number, Prerequisite>> {
  const { handles, lost } = inventory;
  const identities = new Map<number, Prerequisite>();
  if (lost.size === 0) return identities;
  const rows = inventory.rowsWhere(
    (row) => !inventory.isStub(row) && inventory.needs(row).some((need) => lost.has(need)),
  );
  const read = async (row: number): Promise<Prerequisite[] | undefined> => {
    const parse = (document: Buffer, entry: Located): Prerequisite[] => identitiesIn(handles, document, entry);
    return (await unlessDamaged(readDocuments(ctx, [inventory.locate(row)], parse)))?.[0];
  };
  const needs = await pMap(rows, read, { concurrency: 16 });
  const rowOf = (identity: Prerequisite): number => {
    const row = inventory.rowOrLost(handles("object", identity.digest));
    if (lost.has(row)) identities.set(row, identity);
    return row;
  };
  for (const [index, row] of rows.entries()) {
    const known = needs[index];
    if (known) inventory.setNeeds(row, known.map(rowOf));
  }
  for (const [row, { nameHandle }] of identities) inventory.setEntry(row, { ...inventory.entry(row), nameHandle });
  inventory.byName.invalidate();
  return identities;
}
