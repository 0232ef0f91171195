import { at } from "../core/collections.ts";
import type { Reference } from "../graft/reference.ts";
import type { ImageReader } from "../image/image-reader.ts";
import type { Handles } from "../journal/handles.ts";
import type { Lease } from "../journal/lease.ts";
import { normalizeIdentifier } from "./identifier.ts";
import { admitFound, type Found, isNewcomer, lookUpIdentifiers, personBehind } from "./newcomers.ts";
import { subjectIdOf } from "./record.ts";
import { type Identifier, identifiersOf } from "./spellings.ts";

type Attributed = { readonly about: readonly string[] };

const identifiersIn = (items: readonly Attributed[]): Identifier[] =>
  identifiersOf(items.flatMap(({ about }) => about));

/** The people whom some saves are about. A new person's reference is known before anything of theirs is written. */
export class People {
  readonly references: readonly Reference[];
  /** How many of them have no record yet. */
  readonly newcomers: number;
  readonly #identifiers: readonly Identifier[];
  readonly #found: readonly Found[];
  readonly #indexOf: ReadonlyMap<string, number>;

  private constructor(identifiers: readonly Identifier[], found: readonly Found[]) {
    this.references = found.map(personBehind);
    this.newcomers = found.filter(isNewcomer).length;
    this.#identifiers = identifiers;
    this.#found = found;
    const spellings = identifiers.flatMap(({ typed, canonical }, index) =>
      [typed, canonical].map((text) => [text, index] as const),
    );
    this.#indexOf = new Map(spellings);
  }

  /** Writes nothing. An erased person is refused with `subject_erased`. */
  static async lookUp(image: ImageReader, items: readonly Attributed[]): Promise<People> {
    const identifiers = identifiersIn(items);
    return new People(identifiers, await lookUpIdentifiers(image, identifiers));
  }

  static ofNewStore(handles: Handles, items: readonly Attributed[]): People {
    const identifiers = identifiersIn(items);
    return new People(
      identifiers,
      identifiers.map(({ canonical }) => ({ id: subjectIdOf(handles, canonical), admission: 1 })),
    );
  }

  readonly personOf = (typed: string): Reference =>
    at(this.references, this.#indexOf.get(typed) ?? this.#indexOf.get(normalizeIdentifier(typed)) ?? -1);

  /** Creates the newcomers. Gives other people in place of these if a rival has made one of them an alias. */
  async admit(image: ImageReader, lease: Lease): Promise<People | undefined> {
    if (this.newcomers === 0) return undefined;
    const settled = await admitFound(image, this.#found, lease);
    const isAsExpected = settled.every(({ revision }, index) => revision === at(this.references, index).revision);
    return isAsExpected ? undefined : new People(this.#identifiers, settled);
  }
}
