import type { StoreClient } from "../../client/client.ts";
import type { PeopleListOptions } from "../../client/methods/lists.ts";
import type { RegisterEntry } from "../../client/methods/register.ts";
import type { Explanation, Request } from "../../client/methods/requests.ts";
import { columnLetters } from "../../features/people-list/files/sheet.ts";
import { leftOutInWords } from "../../features/people-list/words.ts";
import { failed } from "../../kernel/errors/errors.ts";
import { distinctIdentifiers } from "../../store/identifiers/identifier.ts";
import { readWhole } from "../input/files.ts";
import { type FilingFlags, filingFrom } from "../input/filing.ts";
import type { SearchFlags } from "../input/search-flags.ts";
import type { Session } from "../input/session.ts";
import type { VerifyFlag } from "../input/verify-flag.ts";
import { explanationLines, SHOWN } from "../output/explanation-lines.ts";
import { columns, count } from "../output/format.ts";
import { progressOn } from "../output/progress.ts";
import { outcomeInWords, tally } from "../output/register-lines.ts";
import { requestLines } from "../output/request-output.ts";
import { TakenStreams } from "../output/taken-streams.ts";
import { type Searched, searchFirst } from "./choose-hits.ts";

export interface EraseFlags extends FilingFlags, VerifyFlag, PeopleListOptions, SearchFlags {
  readonly subjects?: string;
  readonly subject?: string[];
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly requestOnly?: boolean;
  readonly allStores?: boolean;
  readonly wherePresent?: boolean;
}

export type ErasureOutcome = Omit<RegisterEntry["people"][number], "handle">;
type NamedOutcome = ErasureOutcome & { readonly identifier: string; readonly row?: number | undefined };

interface PeopleToErase {
  /** As typed, repeats included. Those of a list come first. */
  readonly subjects: string[];
  /** The first row of each of a list's people. */
  readonly rows: readonly number[];
  readonly rowMap?: string;
}

async function peopleFrom(session: Session, store: StoreClient, flags: EraseFlags): Promise<PeopleToErase> {
  const { subjects: file, subject = [], column, sheet, encoding, hidden, skipRows, takeRows } = flags;
  if (file === undefined) return { subjects: subject, rows: [] };
  const list = await store.readPeopleList(await readWhole(file), {
    column,
    sheet,
    encoding,
    hidden,
    skipRows,
    takeRows,
  });
  const place = `column ${columnLetters(list.column)}${list.sheet ? ` of sheet "${list.sheet}"` : ""}`;
  session.note(
    `Read ${count(list.people.length, "identifier")} from ${place}, and ${count(list.duplicates.length, "repeat")}.`,
    ...leftOutInWords(list),
  );
  return { subjects: [...list.subjects, ...subject], rows: list.people.map(({ row }) => row), rowMap: list.rowMap };
}

/** The server keeps no identifiers, and answers once for each, in the order in which they were sent. */
const withIdentifiers = ({ subjects, rows }: PeopleToErase, outcomes: readonly ErasureOutcome[] = []): NamedOutcome[] =>
  distinctIdentifiers(subjects).map((identifier, index) => ({ identifier, row: rows[index], ...outcomes[index] }));

function peopleLines(people: readonly NamedOutcome[], heading: string): string[] {
  const rows = people.map((person) => [
    person.row ?? "",
    person.identifier,
    ...(person.sameAs === undefined
      ? [outcomeInWords(person), person.removed ?? "", person.held ?? ""]
      : [`same person as ${people[person.sameAs]?.identifier}`, "", ""]),
  ]);
  const table = [["ROW", "PERSON", heading, "REMOVED", "HELD"], ...rows];
  return [...columns(people[0]?.row ? table : table.map((row) => row.slice(1))), tally(people)];
}

function previewLines(people: PeopleToErase, explanation: Explanation): string[] {
  return [
    ...explanationLines(explanation),
    "",
    ...peopleLines(withIdentifiers(people, explanation.people), "WOULD BE"),
  ];
}

/** No request exists until the person has said yes, so a no leaves nothing behind. */
async function askAndErase(
  session: Session,
  store: StoreClient,
  people: PeopleToErase & Searched,
  flags: EraseFlags,
  taken: TakenStreams,
): Promise<Request> {
  const { roots, found, rowMap } = people;
  const confirm = (explanation: Explanation): Promise<boolean> => {
    session.note(...previewLines(people, explanation), "");
    return session.confirm("This cannot be undone, and later saves about them will be refused. Go ahead?");
  };
  const shown = flags.yes ? undefined : await store.preview(roots, { limit: SHOWN });
  if (shown && !(await confirm(shown))) throw failed("declined", "Nobody was erased.");
  const approve = shown ? (now: Explanation) => now.effect === shown.effect || confirm(now) : true;
  const watching = { onProgress: progressOn(session), onStreams: taken.add };
  return store.forget(roots, {
    ...filingFrom(flags),
    ...watching,
    rowMap,
    verify: flags.verify,
    search: found?.id,
    approve,
  });
}

export async function eraseInStore(session: Session, name: string, flags: EraseFlags): Promise<void> {
  const store = await session.store(name);
  const given = await peopleFrom(session, store, flags);
  const { subjects, rowMap } = given;
  const asks = !(flags.dryRun || flags.yes || flags.requestOnly);
  const { roots, found } = await searchFirst(session, store, { subjects }, { ...flags, asks });
  if (flags.dryRun) {
    const preview = await store.preview(roots, { limit: SHOWN });
    const result = { ...preview, found, people: withIdentifiers(given, preview.people) };
    return session.result(result, () => [...previewLines(given, preview), "Nothing was changed."]);
  }
  const taken = new TakenStreams(session);
  const request = flags.requestOnly
    ? await store.forget(roots, { ...filingFrom(flags), rowMap, verify: flags.verify, search: found?.id })
    : await askAndErase(session, store, { ...given, roots, found }, flags, taken);
  const people = withIdentifiers(given, (await store.registerEntry(request)).people);
  if (!flags.requestOnly && request.status !== "complete") process.exitCode = 1;
  session.result({ ...request, people, found, streams: flags.yes && taken.of(request.id) }, () => [
    ...(request.results.length > 0 ? [...peopleLines(people, "OUTCOME"), ""] : []),
    ...requestLines(request),
    ...(rowMap ? [`For your list with its outcomes: forgetgate register outcomes ${request.id} LIST NEW_FILE`] : []),
  ]);
}
