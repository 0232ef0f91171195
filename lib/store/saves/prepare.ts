import { at } from "../../kernel/common/collections.ts";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { encodeRevision, type Revision } from "../../kernel/graft/revision.ts";
import { assertText } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { DEFAULT_LIMITS, enforce } from "../../storage/journal/limits.ts";
import { withLife, withoutLife } from "../access/life.ts";
import type { Memo } from "../access/memo.ts";
import { bareReferences, type LooseReference } from "../access/references.ts";
import { RESERVED_PREFIX } from "../access/reserved.ts";
import { nextSaveTime } from "../access/save-time.ts";
import type { Revival } from "./lives.ts";
import { declaredSize, type MeasuredPayload, measure, type Payload } from "./payload.ts";
import type * as schemas from "./schemas.ts";

export interface SaveItem extends Inferred<typeof schemas.saveFields> {
  readonly payload: Payload;
  /** A number names an earlier item of the same batch. */
  readonly dependencies?: readonly (LooseReference | number)[] | undefined;
}

export interface SaveOptions {
  /** For the product's own artifacts. No interface passes this on from a user. */
  readonly reserved?: boolean;
  readonly memo?: Memo | undefined;
}

/** An item as far as it can be worked out without the store. */
export interface MeasuredItem {
  readonly id: string;
  readonly mediaType: string;
  readonly payload: MeasuredPayload;
  readonly dependencies: readonly (LooseReference | number)[];
  /** As typed. */
  readonly about: readonly string[];
  /** Revisions whose people it is about too, until `inheritPeople` has found those. */
  readonly peopleFrom?: readonly Reference[] | undefined;
  readonly startedAt: number;
  readonly revival: Revival;
  /** Given if the save is conditional: the revision that must be the id's latest, or `null` for none. */
  readonly ifLatest?: Digest | null | undefined;
}

export interface Prepared {
  readonly revision: Revision;
  readonly document: Buffer;
  readonly digest: Digest;
  /** How many times the same content has been removed before. */
  readonly life: number;
}

export const referenceOf = ({ revision, digest }: Prepared): Reference => ({ id: revision.id, revision: digest });

function expectedLatest(store: string, { id, ifLatest }: SaveItem, itemCount: number): MeasuredItem["ifLatest"] {
  if (ifLatest === undefined) return undefined;
  if (itemCount > 1) throw invalid("invalid_condition", "ifLatest is for a single save, and not for a batch.");
  if (ifLatest === null) return null;
  if (ifLatest.id === id) return at(bareReferences(store, [ifLatest]), 0).revision;
  throw invalid("invalid_condition", `ifLatest names a revision of "${ifLatest.id}", but the save is of "${id}".`);
}

export async function measureItems(
  ctx: Context,
  store: string,
  items: readonly SaveItem[],
  { reserved = false }: SaveOptions = {},
): Promise<MeasuredItem[]> {
  const measured: MeasuredItem[] = [];
  for (const item of items) {
    const { id, mediaType = typeof item.payload === "string" ? "text/plain" : "application/octet-stream" } = item;
    assertText(id, "id");
    if (!reserved && id.startsWith(RESERVED_PREFIX)) {
      throw invalid("reserved_id", `Ids under "${RESERVED_PREFIX}" are reserved for Forgetgate's own artifacts.`);
    }
    enforce(DEFAULT_LIMITS, "maxPayloadBytes", declaredSize(item.payload), `The size of "${id}"`);
    enforce(DEFAULT_LIMITS, "maxArtifacts", item.peopleFrom?.length ?? 0, `The number of inputs of "${id}"`);
    const about = item.about ?? [];
    const payload = await measure(item.payload, ctx.tuning.inlineBytes);
    const dependencies = item.dependencies ?? [];
    measured.push({
      id,
      mediaType: withoutLife(mediaType),
      payload,
      dependencies,
      about,
      peopleFrom: item.peopleFrom && bareReferences(store, item.peopleFrom),
      startedAt: nextSaveTime(ctx),
      revival: reserved ? "never" : item.evenIfForgotten ? "forgotten" : "deleted",
      ifLatest: expectedLatest(store, item, items.length),
    });
  }
  return measured;
}

/** Picks the life in which the item at an index is saved. */
export type ChooseLife = (inLife: (life: number) => Prepared, index: number) => Prepared;

/** The revisions, given the person behind each identifier. People come first, since packs group by the first one. */
export function prepare(
  store: string,
  items: readonly MeasuredItem[],
  personOf: (identifier: string) => Reference,
  chooseLife: ChooseLife = (inLife) => inLife(0),
): Prepared[] {
  const prepared: Prepared[] = [];
  const resolve = (dependency: LooseReference | number): LooseReference => {
    if (typeof dependency !== "number") return dependency;
    const earlier = prepared[dependency];
    if (earlier) return referenceOf(earlier);
    throw invalid(
      "invalid_reference",
      `Item ${prepared.length} depends on item ${dependency}, which does not come before it.`,
    );
  };
  for (const { id, mediaType, payload, about, dependencies: given } of items) {
    const dependencies = bareReferences(store, [...about.map(personOf), ...given.map(resolve)]);
    const inLife = (life: number): Prepared => {
      const { digest, size } = payload;
      const revision = { id, payload: digest, size, mediaType: withLife(mediaType, life), dependencies };
      const document = encodeRevision(revision);
      return { revision, document, digest: sha256(document), life };
    };
    prepared.push(chooseLife(inLife, prepared.length));
  }
  return prepared;
}
