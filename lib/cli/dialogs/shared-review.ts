import type { StoreClient } from "../../client/client.ts";
import type { AccessReview, SharedChoice } from "../../client/methods/access-requests.ts";
import type { PersonalRevision } from "../../client/methods/people.ts";
import { isShared } from "../../client/methods/shared-items.ts";
import { failed, invalid } from "../../kernel/errors/errors.ts";
import { readWhole } from "../input/files.ts";
import { count, timestamp } from "../output/format.ts";
import type { Terminal } from "../output/terminal.ts";

export interface ChoiceFlags {
  readonly includeShared?: boolean;
  readonly include?: readonly string[];
  readonly includeFrom?: readonly string[];
  readonly review?: boolean;
}

const SHOWN_BYTES = 4000;
const DIGEST_LAST = /^(?:.+@)?([0-9a-f]{64})$/s;
const DIGEST_FIRST = /^([0-9a-f]{64})(?:\s|$)/;

/** A file for `--include-from`, in which nothing is chosen yet. */
export function accessReviewLines({ items, known }: AccessReview): string[] {
  if (!known) return ["# The store holds no such person."];
  const shared = items.filter(isShared);
  const own = items.filter(({ aboutOthers, lost }) => !aboutOthers && !lost).length;
  return [
    `# Theirs alone: ${own}. Also about someone else: ${shared.length}. Lost: ${items.length - own - shared.length}.`,
    ...(shared.length > 0
      ? ["# To include an item, remove the # from its line and give this file to --include-from."]
      : []),
    ...shared.map(
      ({ revision, savedAt, size, id }) => `# ${revision}  ${timestamp(savedAt)}  ${count(size, "byte")}  ${id}`,
    ),
  ];
}

function digestIn(text: string, place: string): string {
  const [, digest] = DIGEST_FIRST.exec(text) ?? DIGEST_LAST.exec(text) ?? [];
  if (digest === undefined)
    throw invalid("invalid_reference", `${place}: expected a revision, as DIGEST or ID@DIGEST.`);
  return digest;
}

async function digestsInFile(path: string): Promise<string[]> {
  const lines = (await readWhole(path)).toString().split("\n");
  return lines
    .map((line) => line.trim())
    .flatMap((line, index) =>
      line === "" || line.startsWith("#") ? [] : digestIn(line, `${path}, line ${index + 1}`),
    );
}

/** Says how much it leaves unseen, since an item goes in whole. */
async function contentLines(store: StoreClient, item: PersonalRevision): Promise<string[]> {
  const { mediaType, body } = await store.open(item, { rebind: true });
  let start = Buffer.alloc(0);
  for await (const chunk of body) {
    start = Buffer.concat([start, chunk.subarray(0, SHOWN_BYTES - start.length)]);
    if (start.length === SHOWN_BYTES) break;
  }
  const text = new TextDecoder().decode(start, { stream: true });
  const read = `forgetgate read ${item.store} ID --revision ${item.revision}`;
  if (/[\0\ufffd]/.test(text)) return [`  It is ${mediaType}, and not text. To see it: ${read}`];
  const rest =
    item.size > start.length ? [`  ${count(item.size - start.length, "more byte")}. To see all: ${read}`] : [];
  return [...text.split(/\r?\n/).map((line) => `  | ${line}`), ...rest];
}

function askingAboutEach(terminal: Terminal, store: StoreClient): SharedChoice["include"] {
  let isDone = false;
  return async (item, index, { length }) => {
    if (isDone) return false;
    const heading = `${index + 1} of ${length}: ${item.id}, saved ${timestamp(item.savedAt)}`;
    terminal.note("", heading, ...(await contentLines(store, item)));
    for (;;) {
      const answer = (await terminal.ask("Include it? [y]es, [N]o, [d]one: withhold the rest, [q]uit"))?.toLowerCase();
      if (answer === undefined || /^q(uit)?$/.test(answer)) throw failed("declined", "Nothing was exported.");
      isDone = /^d(one)?$/.test(answer);
      if (isDone || /^(no?)?$/.test(answer)) return false;
      if (/^y(es)?$/.test(answer)) return true;
    }
  };
}

export async function choiceFrom(terminal: Terminal, store: StoreClient, flags: ChoiceFlags): Promise<SharedChoice> {
  const { includeShared, include = [], includeFrom = [], review } = flags;
  if (includeShared) return { includeShared };
  if (!review) {
    const fromFiles = await Promise.all(includeFrom.map(digestsInFile));
    return { include: [...include.map((text) => digestIn(text, `--include ${text}`)), ...fromFiles.flat()] };
  }
  if (!process.stdin.isTTY) {
    throw invalid("confirmation_needed", "Nothing was exported: there is no terminal on which to review.", {
      next: "List the items with --dry-run, and choose with --include or --include-from.",
    });
  }
  return { include: askingAboutEach(terminal, store) };
}
