import { conflict, failed, notFound } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { ImageReader } from "../../storage/image/image-reader.ts";
import type { Change } from "../../storage/journal/entry.ts";
import { enterOpen } from "../../storage/journal/gate.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { append } from "../../storage/journal/journal.ts";
import { addLayer } from "../../storage/journal/layers.ts";
import {
  type MergeChange,
  mergesOf,
  type RecordHandles,
  rememberMerge,
  type UnaliasChange,
  unaliasesOf,
} from "../../storage/journal/people.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import { endingsOf, type Match, type SubjectStanding, standingOf, unknownPerson } from "../../store/people/standing.ts";
import { isUnaliased, rowsOfPeople } from "../../store/person-records/person-rows.ts";
import { isSubjectRow, revisionHandle } from "../../store/person-records/record.ts";
import { type Identifier, identifierOf, namesOf } from "../../store/person-records/spellings.ts";
import { followUp, missOf } from "../register/missed-person.ts";
import type { Linked } from "./admit.ts";

const MAX_FENCES = 20;

type Present = SubjectStanding & { readonly status: "present" };

/**
 * Appends a merge or an unalias to the journal. It waits at a fence as a writer does. A replacement therefore sees
 * every such change by the time it fences, and need not be aborted.
 */
async function changePeople(
  ctx: Context,
  store: string,
  decide: (image: ImageReader) => Promise<Omit<Change, "kind"> | undefined>,
): ReturnType<typeof append> {
  const handles = await handlesFor(ctx, store);
  for (let fence = 0; fence < MAX_FENCES; fence++) {
    await enterOpen(ctx, store);
    const head = await append(ctx, store, async (current) => {
      const change = current.phase === "open" ? await decide(new ImageReader(ctx, current, handles)) : undefined;
      return change && { ...change, kind: "people" };
    });
    if (head.phase === "open") return head;
  }
  throw failed("busy", `Store ${store} was replaced too often meanwhile. Try again.`);
}

async function requirePresent(image: ImageReader, identifier: Identifier): Promise<Present> {
  const standing = await standingOf(image, identifier);
  if (standing.status === "present") return standing;
  const { store } = image.head;
  throw notFound("unknown_subject", unknownPerson(store, identifier.typed).message, {
    next: `A merge joins two people who both have a record. To give a person another identifier: forgetgate people alias ${store} WHO ALIAS`,
  });
}

const peopleOf = ({ matches }: Present): Reference[] => matches.map(({ person }) => person);

/** Makes two people one, for erasures, holds and exports. It cannot be undone, and repeating it changes nothing. */
export async function mergePeople(ctx: Context, store: string, a: string, b: string, by: string): Promise<Linked> {
  const [first, second] = [identifierOf(a), identifierOf(b)];
  const both = (image: ImageReader): Promise<[Present, Present]> =>
    Promise.all([requirePresent(image, first), requirePresent(image, second)]);
  let appended: Parameters<typeof rememberMerge> | undefined;
  const head = await changePeople(ctx, store, async (image) => {
    const { head, handles } = image;
    const people = (await both(image))
      .flatMap(peopleOf)
      .map(({ id, revision }) => ({ record: handles("object", revision), name: handles("id", id) }));
    const known = await mergesOf(ctx, head);
    if (people.every(({ record }) => known.areOne(record, people[0]?.record ?? record))) return undefined;
    const change: MergeChange = { people, by };
    const merges = await addLayer(ctx, store, head.merges, [change]);
    appended = [ctx, head, merges, change];
    return { merges };
  });
  if (appended && appended[2] === head.merges) rememberMerge(...appended);
  if (appended) ctx.log("people_merged", { store, by });
  const { image, person, misses } = await readingAfresh(ctx, store, async (image) => {
    const [one, other] = await both(image);
    const misses = await Promise.all([missOf(image, first, peopleOf(other)), missOf(image, second, peopleOf(one))]);
    return { image, person: one.person, misses: misses.filter((miss) => miss !== undefined) };
  });
  return { person, followUps: await followUp(image, misses) };
}

/** Whether each of these people has an identifier besides the records that are about to be unaliased. */
function stayReachable(image: ImageReader, matches: readonly Match[]): Promise<boolean> {
  const leaving = new Set(matches.map(({ record }) => record.handle));
  return lookAround(
    image,
    (around) => around.loadDataAbout([], [...leaving]),
    (inventory) => {
      const stays = (row: number): boolean =>
        isSubjectRow(inventory, row) && !isUnaliased(inventory, row) && !leaving.has(inventory.handle(row));
      return [...leaving].every((record) =>
        [...inventory.cascade(rowsOfPeople(inventory, [record])).keys()].some(stays),
      );
    },
  );
}

/**
 * The records to free. If they all have former spellings, the canonical spelling's first record is freed too. It was
 * never made, but an erasure of the earlier owner bars it, and would take it from the next owner.
 */
function recordsToFree({ handles }: ImageReader, id: string, matches: readonly Match[]): RecordHandles[] {
  const stored = matches.map(({ record }) => ({ record: record.handle, name: record.nameHandle }));
  if (matches.some(({ record }) => record.name === id)) return stored;
  return [...stored, { record: revisionHandle(handles, { id, admission: 1 }), name: handles("id", id) }];
}

async function wasUnaliased({ ctx, head, handles }: ImageReader, identifier: Identifier): Promise<boolean> {
  const unaliases = await unaliasesOf(ctx, head);
  return namesOf(handles, identifier).some((name) => unaliases.of(name).length > 0);
}

/** Frees an identifier for someone else. Its person keeps their data and their other identifiers. It bars nothing. */
export async function unalias(ctx: Context, store: string, who: string, by: string): Promise<void> {
  const identifier = identifierOf(who);
  let chosen: readonly UnaliasChange[] = [];
  await changePeople(ctx, store, async (image) => {
    const { head } = image;
    const standing = await standingOf(image, identifier);
    const matches = standing.status === "present" ? standing.matches : [];
    // After a race, the record may be gone or have a successor. A successor is not what the caller meant.
    const records = matches.filter(
      ({ record }) => chosen.length === 0 || chosen.some((each) => each.record === record.handle),
    );
    if (records.length === 0 && (chosen.length > 0 || (await wasUnaliased(image, identifier)))) return undefined;
    if (records.length === 0) throw unknownPerson(store, who);
    if (!(await stayReachable(image, records))) {
      throw conflict(
        "last_identifier",
        `"${who}" is its person's only identifier, so nothing else would find their data.`,
        {
          next: `Give them another first: forgetgate people alias ${store} WHO ALIAS. Or erase them.`,
        },
      );
    }
    const endings = await endingsOf(image);
    chosen = recordsToFree(image, standing.id, records).map(({ record, name }) => ({
      record,
      name,
      endings: endings.last(name).count,
      by,
    }));
    return { unaliases: await addLayer(ctx, store, head.unaliases, chosen) };
  });
  if (chosen.length > 0) ctx.log("person_unaliased", { store, by });
}
