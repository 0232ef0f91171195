import { at } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid, notFound } from "../../kernel/errors/errors.ts";
import { assertDigest, type Reference } from "../../kernel/graft/reference.ts";
import { parseRevision } from "../../kernel/graft/revision.ts";
import { closure, encodeSelection, parseSelection, type Selection } from "../../kernel/graft/selection.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { selectionDraft } from "../../storage/catalog/drafts.ts";
import { readDocuments } from "../../storage/catalog/records.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { singleKey } from "../../storage/image/tail.ts";
import { writeToTail } from "../../storage/image/write-tail.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { enforce } from "../../storage/journal/limits.ts";
import { reading, writing } from "../access/access.ts";
import { watchTail } from "../access/long-tail.ts";
import {
  assertNeverStored,
  bareReferences,
  currentReference,
  type LooseReference,
  requireRevisions,
  type StoreReference,
} from "../access/references.ts";
import { nextSaveTime } from "../access/save-time.ts";
import type * as schemas from "./schemas.ts";

export type StoredSelection = Inferred<typeof schemas.selection>;

function stored(head: JournalEntry, id: Digest, { roots, artifacts }: Selection): StoredSelection {
  const current = (reference: Reference): StoreReference => currentReference(head, reference);
  return { id, roots: roots.map(current), artifacts: artifacts.map(current) };
}

export async function putSelection(
  image: ImageReader,
  given: readonly LooseReference[],
  lease: Lease,
): Promise<StoredSelection> {
  const { ctx, head, site } = image;
  const roots = bareReferences(head.store, given);
  if (roots.length === 0) throw invalid("invalid_reference", "A selection needs at least one root.");
  const dependenciesOf = async (level: Reference[]): Promise<Reference[][]> =>
    readDocuments(ctx, await requireRevisions(image, level), (document) => [...parseRevision(document).dependencies]);
  const selection = { roots, artifacts: await closure(roots, dependenciesOf, head.limits.maxArtifacts) };
  const document = encodeSelection(selection);
  enforce(head.limits, "maxDocumentBytes", document.length, "The size of the selection record");
  const draft = selectionDraft(image.handles, roots, document, nextSaveTime(ctx));
  const key = singleKey(site, draft.entry);
  await writeToTail(image, key, [draft], lease);
  await watchTail(image, key);
  return stored(head, draft.entry.digest, selection);
}

export async function loadSelection(image: ImageReader, id: Digest): Promise<StoredSelection> {
  assertDigest(id, "selection");
  const entry = await image.findSelection(id);
  if (!entry) {
    await assertNeverStored(image, "selection", "", id);
    throw notFound("missing_object", `Store ${image.head.store} has no selection ${id}.`);
  }
  return stored(image.head, id, at(await readDocuments(image.ctx, [entry], parseSelection), 0));
}

/** Records the roots together with all that they depend on. */
export function select(ctx: Context, store: string, roots: readonly LooseReference[]): Promise<StoredSelection> {
  return writing(ctx, store, (image, lease) => putSelection(image, roots, lease));
}

export function readSelection(ctx: Context, store: string, id: Digest): Promise<StoredSelection> {
  return reading(ctx, store, (image) => loadSelection(image, id));
}
