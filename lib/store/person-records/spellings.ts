import type { Handle, Handles } from "../../storage/journal/handles.ts";
import { formerSpellings, normalizeIdentifier } from "../identifiers/identifier.ts";
import { subjectIdOf } from "./record.ts";

/** One identifier, however it was typed. */
export interface Identifier {
  /** As it was first typed. */
  readonly typed: string;
  readonly canonical: string;
  /** The forms under which an earlier release may have stored it. */
  readonly former: readonly string[];
}

export function identifierOf(typed: string): Identifier {
  return { typed, canonical: normalizeIdentifier(typed), former: formerSpellings(typed) };
}

/** Without repeats, in order. Each keeps the former spellings of all the ways in which it was typed. */
export function identifiersOf(typed: Iterable<string>): Identifier[] {
  const distinct = new Map<string, Identifier>();
  for (const identifier of Array.from(new Set(typed), identifierOf)) {
    const known = distinct.get(identifier.canonical);
    const former = known && [...new Set([...known.former, ...identifier.former])];
    distinct.set(identifier.canonical, known && former ? { ...known, former } : identifier);
  }
  return [...distinct.values()];
}

/** The ids under which its record may lie, the canonical one first. */
export function recordIdsOf(handles: Handles, { canonical, former }: Identifier): string[] {
  return [canonical, ...former].map((text) => subjectIdOf(handles, text));
}

/** The same as handles, which is how roots, holds, tombstones and the register name an identifier. */
export function namesOf(handles: Handles, identifier: Identifier): Handle[] {
  return recordIdsOf(handles, identifier).map((id) => handles("id", id));
}

/** The first of `namesOf`, without the cost of the others. */
export function canonicalNameOf(handles: Handles, typed: string): Handle {
  return handles("id", subjectIdOf(handles, normalizeIdentifier(typed)));
}
