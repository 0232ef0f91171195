import type { StoreClient } from "../client/client.ts";
import type { PeopleListOptions } from "../client/methods/people.ts";
import type { RegisterEntry } from "../client/methods/register.ts";
import type { Explanation, Request } from "../client/methods/requests.ts";
import { failed } from "../core/errors.ts";
import { distinctIdentifiers } from "../subjects/identifier.ts";
import { explanationLines, SHOWN } from "./explanation-lines.ts";
import { readWhole } from "./files.ts";
import { type FilingFlags, filingFrom } from "./filing.ts";
import { columns, count } from "./format.ts";
import { progressOn } from "./progress.ts";
import { outcomeInWords, tally } from "./register-lines.ts";
import { requestLines } from "./request-output.ts";
import type { Session } from "./session.ts";
import { TakenStreams } from "./taken-streams.ts";

export interface EraseFlags extends FilingFlags, PeopleListOptions {
  readonly subjects?: string;
  readonly subject?: string[];
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly requestOnly?: boolean;
  readonly allStores?: boolean;
  readonly wherePresent?: boolean;
}

export type Outcome = Omit<RegisterEntry["people"][number], "handle">;
type Named = Outcome & { readonly identifier: string };

async function peopleFrom(session: Session, store: StoreClient, flags: EraseFlags): Promise<string[]> {
  const { subjects: file, subject = [], column, sheet, encoding } = flags;
  if (file === undefined) return distinctIdentifiers(subject);
  const list = await store.readPeopleList(await readWhole(file), { column, sheet, encoding });
  const place = `column ${list.column}${list.sheet ? ` of sheet "${list.sheet}"` : ""}`;
  session.note(
    `Read ${count(list.people.length, "identifier")} from ${place}, and ${count(list.duplicates.length, "repeat")}.`,
    ...list.headings.map(({ row, text }) => `Row ${row} was taken as a heading: ${text}`),
  );
  return distinctIdentifiers([...list.people.map(({ identifier }) => identifier), ...subject]);
}

/** The server keeps no identifiers, and answers in the order in which they were sent. */
const named = (people: readonly string[], outcomes: readonly Outcome[] = []): Named[] =>
  people.map((identifier, index) => ({ identifier, ...outcomes[index] }));

function peopleLines(people: readonly Named[], heading: string): string[] {
  const rows = people.map((person) => [
    person.identifier,
    outcomeInWords(person),
    person.removed ?? "",
    person.held ?? "",
  ]);
  return [...columns([["PERSON", heading, "REMOVED", "HELD"], ...rows]), tally(people)];
}

function previewLines(people: readonly string[], explanation: Explanation): string[] {
  return [...explanationLines(explanation), "", ...peopleLines(named(people, explanation.people), "WOULD BE")];
}

/** No request exists until the person has said yes, so a no leaves nothing behind. */
async function askAndErase(
  session: Session,
  store: StoreClient,
  people: string[],
  flags: EraseFlags,
  taken: TakenStreams,
): Promise<Request> {
  const confirm = (explanation: Explanation): Promise<boolean> => {
    session.note(...previewLines(people, explanation), "");
    return session.confirm("This cannot be undone, and later saves about them will be refused. Go ahead?");
  };
  const shown = flags.yes ? undefined : await store.preview({ subjects: people }, { limit: SHOWN });
  if (shown && !(await confirm(shown))) throw failed("declined", "Nobody was erased.");
  const approve = shown ? (now: Explanation) => now.effect === shown.effect || confirm(now) : true;
  const watching = { onProgress: progressOn(session), onStreams: taken.add };
  return store.forget({ subjects: people }, { ...filingFrom(flags), ...watching, approve });
}

export async function eraseInStore(session: Session, name: string, flags: EraseFlags): Promise<void> {
  const store = await session.store(name);
  const subjects = await peopleFrom(session, store, flags);
  if (flags.dryRun) {
    const preview = await store.preview({ subjects }, { limit: SHOWN });
    const result = { ...preview, people: named(subjects, preview.people) };
    return session.result(result, () => [...previewLines(subjects, preview), "Nothing was changed."]);
  }
  const taken = new TakenStreams(session);
  const request = flags.requestOnly
    ? await store.forget({ subjects }, filingFrom(flags))
    : await askAndErase(session, store, subjects, flags, taken);
  const people = named(subjects, (await store.registerEntry(request)).people);
  if (!flags.requestOnly && request.status !== "complete") process.exitCode = 1;
  session.result({ ...request, people, streams: flags.yes && taken.of(request.id) }, () => [
    ...(request.results.length > 0 ? [...peopleLines(people, "OUTCOME"), ""] : []),
    ...requestLines(request),
  ]);
}
