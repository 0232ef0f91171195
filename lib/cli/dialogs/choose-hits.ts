import type { StoreClient } from "../../client/client.ts";
import type { Request, Roots } from "../../client/methods/requests.ts";
import type { Found, SearchHit } from "../../client/methods/searching.ts";
import { parseRows } from "../../features/people-list/row-numbers.ts";
import { hasCode, invalid, notFound } from "../../kernel/errors/errors.ts";
import type { SearchFlags } from "../input/search-flags.ts";
import type { Session } from "../input/session.ts";
import { SHOWN } from "../output/explanation-lines.ts";
import { progressOn } from "../output/progress.ts";
import { foundLines, openHits } from "../output/search-lines.ts";

/** Nothing if the answer is not one. */
function hitsNamedBy(answer: string, open: readonly SearchHit[]): readonly SearchHit[] | undefined {
  if (/^(none|no?)?$/i.test(answer)) return [];
  if (/^all$/i.test(answer)) return open;
  try {
    const numbers = new Set(parseRows(answer));
    const chosen = open.filter((_, index) => numbers.has(index + 1));
    return chosen.length === numbers.size ? chosen : undefined;
  } catch (error) {
    if (hasCode(error, "invalid_rows")) return undefined;
    throw error;
  }
}

/** Shows a search's findings, and gives the hits that the flags name, or else those that the person picks. */
async function chooseHits(
  session: Session,
  found: Found,
  { addHit, asks, terms }: { addHit?: readonly string[]; asks: boolean; terms?: readonly string[] },
): Promise<readonly SearchHit[]> {
  const open = openHits(found);
  const isAsked = !addHit && asks && open.length > 0 && process.stdin.isTTY;
  // Nobody may pick a hit that they were not shown.
  session.note(...foundLines(found, { terms, shown: isAsked ? Infinity : SHOWN }), "");
  for (let question = "Which hits should go too?"; isAsked; question = `Give numbers from 1 to ${open.length}.`) {
    const chosen = hitsNamedBy((await session.ask(`${question} [1,3-5 / all / NONE]`)) ?? "", open);
    if (chosen) return chosen;
  }
  if (!addHit && open.length > 0) session.note("A hit stays unless it is added with --add-hit KEY.", "");
  const byKey = new Map(found.hits.map((hit) => [hit.key, hit]));
  return (addHit ?? []).map((key) => {
    const hit = byKey.get(key);
    if (!hit) throw notFound("unknown_hit", `The search has no hit ${key}. Nothing was changed.`);
    return hit;
  });
}

export interface Searched {
  /** With the chosen hits. */
  readonly roots: Roots;
  readonly found?: Found;
}

/** Makes the search that the flags ask for, if any, before a Forget is previewed or filed. */
export async function searchFirst(
  session: Session,
  store: StoreClient,
  roots: Roots,
  { search, searchFor: texts = [], addHit, asks }: SearchFlags & { readonly asks: boolean },
): Promise<Searched> {
  if (!search) return { roots };
  const { subjects = [], revisions = [], streams = [] } = roots;
  if (texts.length + subjects.length === 0) throw invalid("usage", "--search needs --subject or --search-for TEXT.");
  const found = await store.find({ texts, subjects }, { roots, onProgress: progressOn(session) });
  const chosen = await chooseHits(session, found, { addHit, asks, terms: [...texts, ...subjects.map(String)] });
  const unnamed = chosen.filter(({ kind }) => kind !== "revision" && kind !== "stream").length;
  if (unnamed > 0) session.note(`Left out, having no name to add: ${unnamed}. A cleanup removes what is deleted.`, "");
  return {
    found,
    roots: {
      ...roots,
      revisions: [
        ...revisions,
        ...chosen.flatMap(({ name: id, revision }) => (id && revision ? { id, revision } : [])),
      ],
      streams: [...streams, ...chosen.flatMap(({ kind, name }) => (kind === "stream" && name ? name : []))],
    },
  };
}

/** Lets the approver of a Forget that was filed with a search add its hits. */
export async function offerHits(
  session: Session,
  store: StoreClient,
  request: Request,
  { addHit, asks }: Pick<SearchFlags, "addHit"> & { readonly asks: boolean },
): Promise<void> {
  if (addHit) return void (await store.includeHits(request, addHit));
  if (!request.search || request.status !== "awaiting" || request.results.length > 0) return;
  const found = await store.found(request).catch((error: unknown) => {
    if (!hasCode(error, "role_missing")) throw error;
    session.note(`Its search had ${request.search?.hits} hits. To see them takes the role read.`, "");
  });
  const chosen = found ? await chooseHits(session, found, { asks }) : [];
  if (chosen.length > 0) await store.includeHits(request, chosen);
}
