import { invalid } from "../../kernel/errors/errors.ts";
import { type RevisionLike, toReference } from "../calls/reference.ts";
import type { PersonalRevision } from "./people.ts";

const DIGEST = /^[0-9a-f]{64}$/;

/** Which of the revisions that are also about someone else go into an export. By default, none. */
export interface SharedChoice {
  /** All of them, unseen. */
  readonly includeShared?: boolean | undefined;
  /** Revisions or their digests, or a function that is asked about each in turn and includes it by giving `true`. */
  readonly include?:
    | readonly RevisionLike[]
    | ((item: PersonalRevision, index: number, all: readonly PersonalRevision[]) => boolean | Promise<boolean>)
    | undefined;
}

export const isShared = ({ aboutOthers, lost }: PersonalRevision): boolean => aboutOthers && !lost;

const digestOf = (given: RevisionLike): string =>
  typeof given === "string" && DIGEST.test(given) ? given : toReference(given).revision;

/** The digests to include. One that is not the person's is refused, as a mistake or a review of someone else's data. */
function listed(items: readonly PersonalRevision[], include: readonly RevisionLike[]): Set<string> {
  const wanted = new Set(include.map(digestOf));
  const theirs = new Set(items.map(({ revision }) => revision));
  const [stray, ...more] = [...wanted].filter((digest) => !theirs.has(digest));
  if (stray === undefined) return wanted;
  const others = more.length > 0 ? `, and nor are ${more.length} more` : "";
  throw invalid("not_in_export", `Revision ${stray} is not among this person's data${others}. Nothing was exported.`);
}

export async function chooseShared(
  items: readonly PersonalRevision[],
  { includeShared, include }: SharedChoice,
): Promise<Set<PersonalRevision>> {
  const shared = items.filter(isShared);
  if (include === undefined) return new Set(includeShared ? shared : []);
  if (includeShared) throw invalid("invalid_input", "Give `include` or `includeShared`, not both.");
  if (typeof include !== "function") {
    if (!Array.isArray(include)) throw invalid("invalid_input", "`include` is a list of revisions, or a function.");
    const wanted = listed(items, include);
    return new Set(shared.filter(({ revision }) => wanted.has(revision)));
  }
  const chosen = new Set<PersonalRevision>();
  for (const [index, item] of shared.entries()) if ((await include(item, index, shared)) === true) chosen.add(item);
  return chosen;
}
