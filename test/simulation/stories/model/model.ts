import type { Handles } from "../../../../lib/storage/journal/handles.ts";
import { type Item, subjectItem } from "../../items.ts";
import type { Receiver } from "../../world/receiver.ts";
import {
  type Access,
  type Copy,
  type Document,
  type Fact,
  type Forget,
  type Hold,
  isRecordGone,
  isRevision,
} from "./facts.ts";

export interface Destination {
  readonly name: string;
  readonly url: string;
  /** When it was added. */
  readonly moment: number;
  readonly receiver: Receiver;
}

/** All that has happened in a story, and so what the store must hold and say. */
export class Model {
  generation = 1;
  readonly facts: Fact[] = [];
  holds: Hold[] = [];
  readonly releasedReferences: string[] = [];
  readonly documents: Document[] = [];
  readonly forgets: Forget[] = [];
  readonly accesses: Access[] = [];
  /** How each identifier's use last ended. It counts while the store has no record for it. */
  readonly bars = new Map<string, "erased" | "not-found" | "unknown">();
  /** Identifiers that have lost a record to a Forget or an unalias, so that their next is another. */
  readonly usedUp = new Set<string>();
  backups: Copy[] = [];
  readonly bundles: Copy[] = [];
  /** The generation of each copy that was let out. */
  readonly outsideCopies: number[] = [];
  readonly destinations: Destination[] = [];
  /** Those that `recordCopy` gave, each with the last journal entry whose removals its copy has had. */
  readonly marks: { readonly mark: string; readonly seq: number }[] = [];
  readonly retention: { chats?: number; documents?: number; closesAt?: number } = {};
  /** Names by principal. They lie with the content, and are lost with it. */
  readonly staff = new Map<string, string>();
  keepsTickets = false;
  isContentLost = false;
  areBackupsLost = false;
  hasPurged = false;
  /** With them go the notes by which a deleted tail object is noticed. */
  hasLostTables = false;
  readonly #handles: Handles;
  #moments = 0;

  constructor(handles: Handles) {
    this.#handles = handles;
  }

  get hasOutside(): boolean {
    return this.destinations.length + this.marks.length > 0;
  }

  /** Records are gone, and not only their payloads. */
  get hasLoss(): boolean {
    return this.isContentLost || this.facts.some(isRecordGone);
  }

  get isDamaged(): boolean {
    return this.isContentLost || this.facts.some(({ damage }) => damage && damage !== "stub");
  }

  /** Orders saves, copies and passes, whatever the clocks say. */
  moment(): number {
    return this.#moments++;
  }

  live(matches: (fact: Fact) => unknown = () => true): Fact[] {
    return this.facts.filter((fact) => fact.state === "live" && matches(fact));
  }

  /** What is live and not deleted. */
  shown(matches: (fact: Fact) => unknown = () => true): Fact[] {
    return this.live((fact) => !fact.deleted && matches(fact));
  }

  /** The fact about an item, which is "missing" until it is stored. */
  fact(item: Omit<Item, "digest"> & Partial<Fact>): Fact {
    const known = item.digest && this.facts.find(({ digest }) => digest === item.digest);
    if (known) return known;
    const size = item.kind === "revision" ? item.text?.length : 0;
    this.facts.push({ role: "data", state: "missing", size, ...item } as Fact);
    return this.facts.at(-1);
  }

  store(...facts: Fact[]): void {
    for (const fact of facts)
      Object.assign(fact, { state: "live", damage: undefined, save: { moment: this.moment() } });
  }

  subject(who: string, admission = 1, person?: Fact): Fact {
    return this.fact({ ...subjectItem(this.#handles, who, admission, person), role: "subject", who });
  }

  /** An identifier has several only if a restore has brought back one that the store had lost. */
  records(who: string): Fact[] {
    return this.live((fact) => fact.who === who && !fact.isUnaliased).sort(bySaveOrder);
  }

  people(who: string): Fact[] {
    return this.records(who).map((record) => record.needs[0] ?? record);
  }

  /** On whom a save about an identifier depends. */
  person(who: string): Fact | undefined {
    return this.people(who)[0];
  }

  standing(who: string): "present" | "erased" | "not-found" | "unknown" {
    return this.person(who) ? "present" : this.bar(who);
  }

  /** Its standing while it has no record. */
  bar(who: string): "erased" | "not-found" | "unknown" {
    // An erasure named it while it was held, and the store has lost its record since.
    const wasNamed = this.facts.some((fact) => fact.who === who && fact.state === "forgotten");
    return this.bars.get(who) ?? (wasNamed ? "not-found" : "unknown");
  }

  /** The record that an identifier would get. One that was used before gets its next admission. */
  nextRecord(who: string, person?: Fact): Fact {
    const isSpent = ({ state, isUnaliased }: Fact) => state === "forgotten" || isUnaliased;
    let admission = this.standing(who) !== "unknown" || this.usedUp.has(who) ? 2 : 1;
    while (isSpent(this.subject(who, admission, person))) admission++;
    return this.subject(who, admission, person);
  }

  /** Gives an identifier a record, unless it has one. */
  admit(who: string, person?: Fact): Fact {
    if (!this.person(who)) this.store(this.nextRecord(who, person));
    return this.person(who);
  }

  /** One part of a document. Each personal piece but the first depends on the first. */
  piece(document: Document, role: "personal" | "evidence", piece: string, more: Partial<Fact> = {}): Fact {
    const name = `forgetgate/${role}/${document.id}/${piece}`;
    const needs = role === "personal" && piece !== "0001" ? [this.opening(document)] : [];
    const known = this.facts.find((fact) => fact.name === name);
    return known ?? this.fact({ kind: "revision", name, role, document, needs, size: undefined, ...more });
  }

  opening(document: Document): Fact {
    return this.piece(document, "personal", "0001");
  }

  /** An id's value: its last save, unless a Forget or a delete has taken a later one. */
  latest(id: string): Fact | undefined {
    const saved = this.facts.filter((fact) => isRevision(fact) && fact.name === id && fact.state !== "missing");
    const last = saved
      .filter(({ save }) => save)
      .sort(bySaveOrder)
      .at(-1);
    return last?.state === "live" && !last.deleted ? last : undefined;
  }

  /** The store as it is now. */
  copy(name: string, facts = this.live()): Copy {
    const saves = new Map(facts.map((fact) => [fact, fact.save]));
    const stubs = facts.filter(({ damage }) => damage);
    return { name, generation: this.generation, moment: this.moment(), saves, stubs };
  }
}

export const bySaveOrder = (a: Fact, b: Fact): number => a.save.moment - b.save.moment;
