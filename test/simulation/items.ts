// What both models are made of. It shares only encodings with the product, and nothing of its planner.
import { sha256 } from "../../lib/kernel/common/digest.ts";
import { encodeDecision, parseDecision } from "../../lib/kernel/graft/decision.ts";
import { dedupeReferences, type Reference } from "../../lib/kernel/graft/reference.ts";
import { encodeRevision } from "../../lib/kernel/graft/revision.ts";
import { encodeSelection } from "../../lib/kernel/graft/selection.ts";
import type { Handles } from "../../lib/storage/journal/handles.ts";
import { withLife } from "../../lib/store/access/life.ts";
import { encodeSubject, subjectIdOf } from "../../lib/store/person-records/record.ts";
import { writeFolder } from "../support/graft-folders.ts";

export interface Item {
  readonly kind: "revision" | "selection" | "decision";
  /** The id, the stream's name, or the selection's digest. */
  readonly name: string;
  digest: string;
  /** The payload or reason. What a user wrote starts with a canary that ends in ";", as their names do. */
  readonly text?: string;
  readonly needs: readonly this[];
  /** How many times the same content had been removed before it was saved as this revision. */
  readonly life?: number;
  /** For a person who was merged: all the people who are now one. */
  merged?: readonly this[];
  /** For an attribution: the revision that it is for. Its other needs are people. */
  readonly target?: this;
}

export const referenceOf = ({ name, digest }: Item): Reference => ({ id: name, revision: digest });

export const describe = ({ kind, name, digest }: Item): string => `${kind} ${name} (${digest?.slice(0, 6)})`;

function documentOf(
  { name: id, text, needs, life = 0 }: Omit<Item, "digest">,
  mediaType = withLife("text/plain", life),
): Buffer {
  const dependencies = dedupeReferences(needs.map(referenceOf));
  return encodeRevision({ id, payload: sha256(text), size: text.length, mediaType, dependencies });
}

export function revisionItem(name: string, text: string, needs: readonly Item[], life = 0): Item {
  const item = { kind: "revision", name, text, needs, life } as const;
  return { ...item, digest: sha256(documentOf(item)) };
}

export function writeGraftFolder(path: string, revisions: readonly Item[]): Promise<unknown> {
  const recordOf = (item: Item) =>
    ({ kind: "revision", digest: item.digest, document: documentOf(item), payload: Buffer.from(item.text) }) as const;
  return writeFolder(path, revisions.map(recordOf));
}

/** The record of a person or, with `person`, of one of their aliases. */
export function subjectItem(handles: Handles, who: string, admission: number, person?: Item): Item {
  const id = subjectIdOf(handles, who);
  const { reference, payload } = encodeSubject({ id, admission, person: person && referenceOf(person) });
  return { kind: "revision", name: id, digest: reference.revision, text: `${payload}`, needs: person ? [person] : [] };
}

export function attributionItem<T extends Item>(handles: Handles, target: T, people: readonly T[]) {
  const name = `forgetgate/attribution/${handles("object", target.digest)}`;
  const text = JSON.stringify({ format: 1, id: name });
  const item = { kind: "revision", name, text, needs: [...people, target], target } as const;
  return { ...item, digest: sha256(documentOf(item, "application/json")) };
}

export function selectionItem(root: Item): Item {
  const artifacts = dedupeReferences([...closure([root])].map(referenceOf));
  const digest = sha256(encodeSelection({ roots: [referenceOf(root)], artifacts }));
  return { kind: "selection", name: digest, digest, needs: [root] };
}

/** `input` is what the call to accept takes, but for its roots. */
export function decisionItem(input, sequence: number, selection: Item, needs: Item[]): Item {
  const { stream, key, actor, reason, purpose, expected: previous } = input;
  const request = { stream, key, previous, selection: selection.digest, actor, reason, purpose };
  const { id } = parseDecision(encodeDecision(sequence, { ...request, action: "accept" }));
  return { kind: "decision", name: stream, digest: id, text: reason, needs };
}

/** The seeds, with all among `items` that derives from them. A stream goes whole, and so do merged people. */
export function cascade<T extends Item>(items: readonly T[], seeds: Iterable<T>): Set<T> {
  const reached = new Set(seeds);
  for (const from of reached) {
    const isSameStream = ({ name }: T) => from.kind === "decision" && name === from.name;
    for (const item of items) {
      if (item.needs.includes(from) || isSameStream(item) || from.merged?.includes(item)) reached.add(item);
      if (item.target && item.needs.includes(from) && items.includes(item.target)) reached.add(item.target);
    }
  }
  return reached;
}

/** The seeds, with all that they need. */
export function closure<T extends Item>(seeds: Iterable<T>): Set<T> {
  const closed = new Set(seeds);
  for (const item of closed) for (const need of item.needs) closed.add(need);
  return closed;
}

/** The same, with the people among `items` to whom merges and attributions lead. */
export function closureAmong<T extends Item>(items: readonly T[], seeds: Iterable<T>): Set<T> {
  const closed = new Set(seeds);
  for (const item of closed) {
    const partners = item.merged?.filter((partner) => items.includes(partner)) ?? [];
    const attributed = items.filter(({ target }) => target === item).flatMap(({ needs }) => needs);
    for (const need of [...item.needs, ...partners, ...attributed]) closed.add(need);
  }
  return closed;
}

/** The people on whom the seeds or their sources depend, or to whom any of those is attributed, in order of digest. */
export function peopleBehind<T extends Item>(attributions: readonly T[], seeds: Iterable<T>): T[] {
  const isPerson = ({ name }: T) => name.startsWith("forgetgate/subject/");
  const met = new Set(seeds);
  for (const item of met) {
    const links = attributions.filter(({ target }) => target === item);
    for (const need of isPerson(item) ? [] : [item, ...links].flatMap(({ needs }) => needs)) met.add(need);
  }
  return [...met].filter(isPerson).sort((a, b) => (a.digest < b.digest ? -1 : 1));
}

/** What is held, with the aliases of its people and the attributions of its revisions. */
export function withBookkeeping<T extends Item>(items: readonly T[], held: ReadonlySet<T>): Set<T> {
  const ownerOf = ({ name, needs, target }: T) => (name.startsWith("forgetgate/subject/") ? needs[0] : target);
  return new Set([...held, ...items.filter((item) => held.has(ownerOf(item)))]);
}

/** The names, texts and digests that only the items that are gone have. */
export function canariesOf<T extends Item>(items: readonly T[], isGone: (item: T) => boolean): string[] {
  const canaryIn = (text = "") => text.slice(0, text.indexOf(";") + 1);
  const textsOf = ({ name, text, digest }: T) => [canaryIn(name), canaryIn(text), digest].filter(Boolean);
  const used = new Set(items.filter((item) => !isGone(item)).flatMap(textsOf));
  return [...new Set(items.filter(isGone).flatMap(textsOf))].filter((text) => !used.has(text));
}
