import { mayTakeStreams, type Request, type Review } from "../../client/calls/follow.ts";
import type { StoreClient } from "../../client/client.ts";
import type { Decided } from "../../client/methods/register.ts";
import { cautionsInWords } from "../../features/preview/cautions.ts";
import { failed, isCode } from "../../kernel/errors/errors.ts";
import { effectInWords } from "../output/explanation-lines.ts";
import { columns, count } from "../output/format.ts";
import { reviewLines, type TakenStreams } from "../output/taken-streams.ts";
import type { Terminal } from "../output/terminal.ts";

/** A request whose effect changes this often in a row is left waiting. */
const MAX_ROUNDS = 5;

export const effectTable = (requests: readonly Request[]): string[] =>
  columns(requests.map(({ id, preview }) => [id, preview ? effectInWords(preview.counts) : "-"]));

export function confirmMany(terminal: Terminal, verb: string, requests: number): Promise<boolean> {
  return terminal.confirm(`This cannot be undone. Go ahead and ${verb} ${count(requests, "request")}?`);
}

const cautionLines = ({ request, cautions }: Review): string[] =>
  cautions ? cautionsInWords(cautions, request).map((line) => `Request ${request.id} ${line}.`) : [];

async function review(
  store: StoreClient,
  requests: Request[],
  isNeeded: (request: Request) => boolean,
  cautions: boolean,
): Promise<Review[]> {
  const fresh = new Map(
    (await store.reviewMany(requests.filter(isNeeded), { cautions })).map((each) => [each.request.id, each]),
  );
  return requests.map((request) => fresh.get(request.id) ?? { request, streams: { count: 0, names: [] } });
}

/** Approves just the effects that it shows. One that has changed meanwhile is shown again, and asked about again. */
export async function approveAll(
  terminal: Terminal,
  store: StoreClient,
  requests: Request[],
  { yes, taken }: { readonly yes?: boolean | undefined; readonly taken: TakenStreams },
): Promise<Decided[]> {
  const decided = new Map<string, Decided>();
  for (let round = 0, left = requests; left.length > 0 && round < MAX_ROUNDS; round++) {
    // With `--yes`, the first round reviews only requests that may take streams. The server refuses any other that has
    // changed.
    const reviews = await review(store, left, (request) => !yes || round > 0 || mayTakeStreams(request), !yes);
    const shown = reviews.map(({ request }) => request);
    if (round > 0) terminal.note(`The effect of ${count(left.length, "request")} has changed:`);
    terminal.note(...effectTable(shown));
    if (!yes) {
      terminal.note(...reviews.flatMap((each) => [...reviewLines(each), ...cautionLines(each)]));
      if (!(await confirmMany(terminal, "approve", shown.length))) {
        if (round === 0) throw failed("declined", "Nothing was changed.");
        break;
      }
    }
    for (const item of await store.approveMany(shown)) decided.set(item.id, item);
    const codeOf = ({ id }: Request): string | undefined => {
      const item = decided.get(id);
      return item && "error" in item ? item.error.code : undefined;
    };
    if (yes) for (const each of reviews.filter(({ request }) => codeOf(request) === undefined)) taken.add(each);
    left = shown.filter((request) => isCode(codeOf(request), "effect_changed"));
  }
  return [...decided.values()];
}
