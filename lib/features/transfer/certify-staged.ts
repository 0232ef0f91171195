import { sum } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { Certifier } from "../../kernel/graft/certifier.ts";
import { assertWithin, DEFAULT_GRAFT_LIMITS, type GraftLimits } from "../../kernel/graft/limits.ts";
import { decisionKey } from "../../kernel/graft/manifest.ts";
import { assertSize } from "../../kernel/graft/payload-check.ts";
import { refusal } from "../../kernel/graft/refusal.ts";
import { parseObject, type StoredObject } from "../../kernel/graft/stored-object.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { Catalog, FIELD } from "../../storage/catalog/catalog.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { readDocuments } from "../../storage/catalog/records.ts";
import { loadStaged } from "../../storage/image/staged-parts.ts";
import { inStoredOrder } from "../../storage/image/verify-rows.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { baseBlobKey, blobsRoot } from "../../storage/layout.ts";
import { assertOutlinesForgotten, isOutline } from "./outlines.ts";
import type { Staging } from "./staging.ts";

// Checks a staged import as a whole. Each record was parsed and hashed when it was staged, so its catalog row can stand
// for it here. There is no check for cycles, since records name each other by digest.

/** `wanted` has a row for each dependency that was not met within a part, under the id that it was given. */
function assertDependenciesMet(staged: Inventory, wanted: Catalog): void {
  for (let want = 0; want < wanted.length; want++) {
    const row = staged.byHandle.match(wanted, want);
    const path = `revisions/${wanted.digest(want)}`;
    if (row === undefined || staged.kind(row) !== "revision") {
      throw refusal("missing_object", path, "A revision depends on it, and it was not sent.");
    }
    if (staged.name(row) !== wanted.name(want)) {
      throw refusal("id_mismatch", path, "A revision depends on it under another id.");
    }
  }
}

function assertSizesWithin(staged: Inventory, limits: GraftLimits): void {
  const bytes = sum(staged.rows(), (row) => staged.number(row, FIELD.documentSize) + staged.number(row, FIELD.size));
  assertWithin(limits, "maxTotalBytes", bytes, "content");
  for (const row of staged.rowsWhere((row) => staged.number(row, FIELD.size) > limits.maxPayloadBytes)) {
    assertWithin(limits, "maxPayloadBytes", staged.number(row, FIELD.size), `content/${staged.content(row)}`);
  }
  const size = (row: number): number => (staged.kind(row) === "revision" ? staged.number(row, FIELD.documentSize) : 0);
  for (const row of staged.rowsWhere((row) => size(row) > limits.maxRevisionBytes)) {
    assertWithin(limits, "maxRevisionBytes", size(row), `revisions/${staged.digest(row)}`);
  }
}

/** Notes the size of each payload that travels apart. Any other was measured when it was staged. */
function noteApart(apart: Map<Digest, number>, part: Inventory): void {
  for (const row of part.rowsWhere((row) => part.isExternal(row))) {
    const [content, size] = [part.content(row), part.number(row, FIELD.size)];
    assertSize(`content/${content}`, apart.get(content) ?? size, size);
    apart.set(content, size);
  }
}

async function assertPayloadsSent({ site, handles }: Staging, apart: ReadonlyMap<Digest, number>): Promise<void> {
  const stored = new Map((await site.objects.list(blobsRoot(site))).map(({ key, size }) => [key, size]));
  for (const [content, size] of apart) {
    if (stored.get(baseBlobKey(site, handles("content", content))) === size) continue;
    throw refusal("missing_object", `content/${content}`, "It was not sent.");
  }
}

/** Selections and streams go through the certifier, with the revisions that they name. */
async function certifyHistory(ctx: Context, staged: Inventory, limits: GraftLimits): Promise<void> {
  const certifier = new Certifier(limits);
  const named = new Set<string>();
  const add = (object: StoredObject): void => {
    certifier.add(object);
    if (object.kind === "selections") for (const { revision } of object.document.artifacts) named.add(revision);
  };
  const rows = staged.rowsWhere(
    (row) => ["selection", "decision"].includes(staged.kind(row)) && !isOutline(staged, row),
  );
  await readDocuments(
    ctx,
    inStoredOrder(staged, rows).map((row) => staged.locate(row)),
    (document, { kind, name, sequence, digest }) =>
      add(
        kind === "decision"
          ? parseObject("decisions", decisionKey(name, sequence, digest), document)
          : parseObject("selections", digest, document),
      ),
  );
  const artifacts = [...named].flatMap((digest) => staged.byHandle.first(staged.handles("object", digest)) ?? []);
  for (const row of staged.closure([...rows, ...artifacts])) {
    const { kind, name: id, digest, content: payload, size, documentSize } = staged.entry(row);
    if (kind !== "revision") continue;
    const dependencies = staged.needs(row).map((need) => ({ id: staged.name(need), revision: staged.digest(need) }));
    add({ kind: "content", key: payload, size });
    add({ kind: "revisions", key: digest, size: documentSize, document: { id, payload, size, dependencies } });
  }
  certifier.finish();
}

/** Holds the parts together to Graft's rules, whatever their sender claims to have checked. */
export async function certifyStaged(
  ctx: Context,
  head: JournalEntry,
  staging: Staging,
  parts: number,
  given: Partial<GraftLimits>,
  needsPayloads: boolean,
): Promise<void> {
  const limits = { ...DEFAULT_GRAFT_LIMITS, ...given };
  const wanted = new Catalog();
  const apart = new Map<Digest, number>();
  let records = 0;
  const staged = await loadStaged(staging.handles, staging.site, parts, (part) => {
    records += part.length - part.lost.size;
    assertWithin(limits, "maxObjects", records, "revisions");
    noteApart(apart, part);
    for (const row of part.lost) if (part.name(row) !== "") wanted.copyRow(wanted.length, part, row);
  });
  if (!staged) throw invalid("invalid_part", `Fewer than ${parts} parts were sent.`);
  assertOutlinesForgotten(staged, await tombstonesOf(ctx, head));
  assertDependenciesMet(staged, wanted);
  assertSizesWithin(staged, limits);
  if (needsPayloads) await assertPayloadsSent(staging, apart);
  await certifyHistory(ctx, staged, limits);
}
