import { InvalidArgumentError } from "commander";
import { parseReference } from "../../client/calls/reference.ts";

export interface NamedRevision {
  readonly id: string;
  readonly revision: string;
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

/** Gathers an option that may be given more than once. */
export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

const ID_AT_REVISION = /^(.+)@([0-9a-f]{64})$/s;

/** Gathers revisions, each given as `ID@DIGEST` or as a reference string. */
export function revisions(text: string, earlier: readonly NamedRevision[] = []): NamedRevision[] {
  const [, id, revision] = ID_AT_REVISION.exec(text) ?? [];
  if (id && revision) return [...earlier, { id, revision }];
  if (text.startsWith("fg1:")) return [...earlier, parseReference(text)];
  throw new InvalidArgumentError("Expected ID@DIGEST, or a reference that starts with fg1:.");
}

export type Condition = NamedRevision | Pick<NamedRevision, "revision"> | "none";

/** What `--if-latest` expects: `none`, a digest, or a revision in any form that `revisions` takes. */
export function condition(text: string): Condition {
  if (text === "none") return text;
  if (/^[0-9a-f]{64}$/.test(text)) return { revision: text };
  if (ID_AT_REVISION.test(text) || text.startsWith("fg1:")) return revisions(text)[0] as NamedRevision;
  throw new InvalidArgumentError("Expected none, a digest, ID@DIGEST, or a reference that starts with fg1:.");
}

const INSTANT = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

/** `Date.parse` alone would guess at 01/02/2030, read a bare time as local, and roll 30 February over. */
export function instant(text: string): number {
  const [, day] = INSTANT.exec(text) ?? [];
  const time = Date.parse(text);
  if (day && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  throw new InvalidArgumentError("Expected a UTC date such as 2030-01-31, or a time such as 2030-01-31T09:00+01:00.");
}
