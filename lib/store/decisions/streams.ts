import type { Digest } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { conflict, forbidden } from "../../kernel/errors/errors.ts";
import { type Decision, parseDecision } from "../../kernel/graft/decision.ts";
import { assertText } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Located } from "../../storage/catalog/entry.ts";
import { readDocuments } from "../../storage/catalog/records.ts";
import { reading } from "../access/access.ts";
import { requireRevisions, type StoreReference } from "../access/references.ts";
import { type Page, pageSize } from "../reads/list.ts";
import { type Artifact, loadArtifacts } from "../reads/read.ts";
import { loadDecision } from "./decide.ts";
import type * as schemas from "./schemas.ts";
import { loadSelection } from "./selections.ts";

export type RecallInput = Inferred<typeof schemas.recallInput>;

export type Recalled =
  | { readonly status: "missing" }
  | { readonly status: "withdrawn"; readonly decision: Decision }
  | {
      readonly status: "accepted";
      readonly decision: Decision;
      readonly selection: Digest;
      readonly roots: readonly StoreReference[];
      readonly artifacts: Artifact[];
    };

export async function recall(
  ctx: Context,
  store: string,
  { stream, purpose, eligible }: RecallInput,
): Promise<Recalled> {
  if (eligible !== true) throw forbidden("ineligible", "A recall needs `eligible` to be true.");
  assertText(stream, "stream");
  assertText(purpose, "purpose");
  return reading(ctx, store, async (image): Promise<Recalled> => {
    const decision = await loadDecision(image, (await image.decisionsOf(stream)).at(-1));
    if (!decision) return { status: "missing" };
    if (decision.purpose !== purpose) {
      throw conflict("purpose_mismatch", `The head of stream "${stream}" was recorded for another purpose.`);
    }
    if (decision.action === "withdraw") return { status: "withdrawn", decision };
    const selection = await loadSelection(image, decision.selection);
    const artifacts = await loadArtifacts(image, await requireRevisions(image, selection.artifacts));
    if ((await image.decisionsOf(stream)).at(-1)?.sequence !== decision.sequence) {
      throw conflict("head_moved", `Stream "${stream}" got a new decision during the recall. Recall it again.`);
    }
    return { status: "accepted", decision, selection: selection.id, roots: selection.roots, artifacts };
  });
}

/** The records that follow number `after`, oldest first. By default, all of them. */
export async function history(
  ctx: Context,
  store: string,
  stream: string,
  { after = 0, limit = Infinity } = {},
): Promise<Decision[]> {
  assertText(stream, "stream");
  return reading(ctx, store, async (image) =>
    readDocuments(ctx, (await image.decisionsOf(stream)).slice(after, after + limit), parseDecision),
  );
}

export type StreamQuery = Inferred<typeof schemas.streamQuery>;

/** The head of each stream, by name. */
export async function listStreams(
  ctx: Context,
  store: string,
  { prefix = "", after, limit }: StreamQuery = {},
): Promise<Page<Decision, string>> {
  const size = pageSize(limit);
  return reading(ctx, store, async (image) => {
    const heads: Located[] = [];
    for await (const records of image.groups("decision", prefix, after)) {
      const head = records.reduce((a, b) => (b.sequence > a.sequence ? b : a));
      // A stream whose head is lost has no state to show. `check` names it.
      if (head.name !== after && !head.stub && heads.push(head) > size) break;
    }
    const items = await readDocuments(ctx, heads.slice(0, size), parseDecision);
    const next = heads.length > size ? items.at(-1)?.stream : undefined;
    return next === undefined ? { items } : { items, next };
  });
}
