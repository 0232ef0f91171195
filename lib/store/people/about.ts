import { at } from "../../kernel/common/collections.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Handles } from "../../storage/journal/handles.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { normalizeIdentifier } from "../identifiers/identifier.ts";
import { subjectIdOf } from "../person-records/record.ts";
import { type Identifier, identifiersOf } from "../person-records/spellings.ts";
import {
  admitNewcomers,
  isNewcomer,
  type PersonOrNewcomer,
  personBehind,
  personOrNewcomerFor,
  subjectStandings,
} from "./newcomers.ts";
import { personAsTyped, type SubjectStanding } from "./standing.ts";

type Attributed = { readonly about: readonly string[] };

const identifiersIn = (items: readonly Attributed[]): Identifier[] =>
  identifiersOf(items.flatMap(({ about }) => about));

/** For an identifier that version 0.1 stored as several people, the person behind each way in which it is typed here. */
function peopleBySpelling(
  handles: Handles,
  items: readonly Attributed[],
  identifiers: readonly Identifier[],
  standings: readonly SubjectStanding[],
): Map<string, Reference> {
  const split = new Map(
    standings.flatMap((standing, index) =>
      standing.status === "present" && standing.people.length > 1
        ? [[at(identifiers, index).canonical, standing.matches] as const]
        : [],
    ),
  );
  const people = new Map<string, Reference>();
  for (const typed of split.size > 0 ? items.flatMap(({ about }) => about) : []) {
    const matches = split.get(normalizeIdentifier(typed));
    if (matches) people.set(typed, personAsTyped(handles, matches, typed));
  }
  return people;
}

/** The people whom some saves are about. A new person's reference is known before anything of theirs is written. */
export class PeopleInSaves {
  readonly references: readonly Reference[];
  /** How many of them have no record yet. */
  readonly newcomers: number;
  readonly #identifiers: readonly Identifier[];
  readonly #found: readonly PersonOrNewcomer[];
  readonly #indexOf: ReadonlyMap<string, number>;
  readonly #bySpelling: ReadonlyMap<string, Reference>;

  private constructor(
    identifiers: readonly Identifier[],
    found: readonly PersonOrNewcomer[],
    bySpelling: ReadonlyMap<string, Reference> = new Map(),
  ) {
    this.references = [...found.map(personBehind), ...bySpelling.values()];
    this.#bySpelling = bySpelling;
    this.newcomers = found.filter(isNewcomer).length;
    this.#identifiers = identifiers;
    this.#found = found;
    const spellings = identifiers.flatMap(({ typed, canonical }, index) =>
      [typed, canonical].map((text) => [text, index] as const),
    );
    this.#indexOf = new Map(spellings);
  }

  /** Writes nothing. An erased person is refused with `subject_erased`. */
  static async lookUp(image: ImageReader, items: readonly Attributed[]): Promise<PeopleInSaves> {
    const identifiers = identifiersIn(items);
    const standings = await subjectStandings(image, identifiers);
    const found = await Promise.all(
      identifiers.map((identifier, index) => personOrNewcomerFor(image, identifier, at(standings, index))),
    );
    return new PeopleInSaves(identifiers, found, peopleBySpelling(image.handles, items, identifiers, standings));
  }

  static ofNewStore(handles: Handles, items: readonly Attributed[]): PeopleInSaves {
    const identifiers = identifiersIn(items);
    return new PeopleInSaves(
      identifiers,
      identifiers.map(({ canonical }) => ({ id: subjectIdOf(handles, canonical), admission: 1 })),
    );
  }

  readonly personOf = (typed: string): Reference =>
    this.#bySpelling.get(typed) ??
    at(this.references, this.#indexOf.get(typed) ?? this.#indexOf.get(normalizeIdentifier(typed)) ?? -1);

  /** Creates the people who are new. If a racing writer has made one of them an alias, returns the corrected people. */
  async admit(image: ImageReader, lease: Lease): Promise<PeopleInSaves | undefined> {
    if (this.newcomers === 0) return undefined;
    const settled = await admitNewcomers(image, this.#found, lease);
    const isAsExpected = settled.every(({ revision }, index) => revision === at(this.references, index).revision);
    return isAsExpected ? undefined : new PeopleInSaves(this.#identifiers, settled, this.#bySpelling);
  }
}
