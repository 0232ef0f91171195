import { at, groupBy, runsOf, sum } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { FIELD, ROW_BYTES } from "../../storage/catalog/catalog.ts";
import { KINDS, type Kind } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { HANDLE_BYTES, type Handle } from "../../storage/journal/handles.ts";

// A *job* is the part of a search that one task of the Map does. It lists stored objects, and has a row for each record
// in them. It can outlive a Forget, so it holds no id, and no digest of a record or payload.

export const MAX_JOBS = 256;
/** A process that runs every step runs only this many tasks at once, and each has to build the automaton. */
const LOCAL_JOBS = 3;
/** What a request for one more object costs, in bytes that could be read meanwhile. */
const OBJECT_WEIGHT = 2 ** 17;

/** A pack, a tail object or a large payload. Its rows follow those of the object before it. */
export interface JobObject {
  readonly key: string;
  readonly rows: number;
  readonly size: number;
  /** Of a pack. */
  readonly sha256?: Digest | undefined;
  /** Of a large payload: the handle of its digest. */
  readonly content?: Handle | undefined;
}

export interface Job {
  readonly objects: readonly JobObject[];
  readonly rows: Buffer;
}

const JOB_FIELD = { offset: 16, documentSize: 20, payloadSize: 24, kind: 28, external: 29, stub: 30, deleted: 31 };
const JOB_ROW_BYTES = 32;

/** One record, as a job lists it. */
export class JobRow {
  readonly offset: number;
  readonly payloadStart: number;
  readonly end: number;
  readonly #rows: Buffer;
  readonly #start: number;

  constructor(rows: Buffer, row: number) {
    this.#rows = rows;
    this.#start = row * JOB_ROW_BYTES;
    this.offset = rows.readUInt32LE(this.#start + JOB_FIELD.offset);
    this.payloadStart = this.offset + rows.readUInt32LE(this.#start + JOB_FIELD.documentSize);
    this.end = this.payloadStart + rows.readUInt32LE(this.#start + JOB_FIELD.payloadSize);
  }

  get handle(): Handle {
    return this.#rows.toString("hex", this.#start, this.#start + HANDLE_BYTES);
  }

  get kind(): Kind {
    return at(KINDS, at(this.#rows, this.#start + JOB_FIELD.kind));
  }

  is(flag: "external" | "stub" | "deleted"): boolean {
    return this.#rows[this.#start + JOB_FIELD[flag]] === 1;
  }
}

function encodeRows(inventory: Inventory, rows: readonly number[]): Buffer {
  const bytes = Buffer.alloc(rows.length * JOB_ROW_BYTES);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let start = 0;
  for (const row of rows) {
    const documentSize = inventory.number(row, FIELD.documentSize);
    for (let word = 0; word < HANDLE_BYTES; word += 4)
      view.setUint32(start + word, inventory.number(row, FIELD.handle + word), true);
    view.setUint32(start + JOB_FIELD.offset, inventory.number(row, FIELD.offset), true);
    view.setUint32(start + JOB_FIELD.documentSize, documentSize, true);
    view.setUint32(start + JOB_FIELD.payloadSize, inventory.recordSize(row) - documentSize, true);
    view.setUint8(start + JOB_FIELD.kind, inventory.view.getUint8(row * ROW_BYTES + FIELD.kind));
    view.setUint8(start + JOB_FIELD.external, Number(inventory.isExternal(row)));
    view.setUint8(start + JOB_FIELD.stub, Number(inventory.isStub(row)));
    view.setUint8(start + JOB_FIELD.deleted, Number(inventory.isDeleted(row)));
    start += JOB_ROW_BYTES;
  }
  return bytes;
}

type PlacedRows = Omit<JobObject, "rows"> & { readonly rows: readonly number[] };

function objectsOf(inventory: Inventory, rows: readonly number[]): PlacedRows[] {
  const stored = rows.filter((row) => inventory.recordSize(row) > 0);
  const containers = Array.from(
    groupBy(stored, (row) => inventory.container(row)),
    ([{ key, pack }, rows]) => {
      const endOf = (row: number): number => inventory.number(row, FIELD.offset) + inventory.recordSize(row);
      return { key, rows, ...(pack ?? { size: rows.reduce((size, row) => Math.max(size, endOf(row)), 0) }) };
    },
  );
  const external = rows.filter((row) => inventory.isExternal(row));
  const payloads = Array.from(
    groupBy(external, (row) => inventory.locate(row).blob ?? ""),
    ([key, rows]) => {
      const { size, content } = inventory.entry(at(rows, 0));
      return { key, rows, size, content: inventory.handles("content", content) };
    },
  );
  return [...containers, ...payloads];
}

/** Shares out the objects in which these rows lie, so that the jobs take about equally long. */
export function jobsFor({ tuning, runsEveryStep }: Context, inventory: Inventory, rows: readonly number[]): Job[] {
  const objects = objectsOf(inventory, rows);
  const weightOf = ({ size }: PlacedRows): number => size + OBJECT_WEIGHT;
  const share = sum(objects, weightOf) / (runsEveryStep ? LOCAL_JOBS : MAX_JOBS);
  return runsOf(objects, Math.max(Math.ceil(share), 2 * tuning.packBytes), weightOf).map((together) => ({
    objects: together.map((object) => ({ ...object, rows: object.rows.length })),
    rows: Buffer.concat(together.map((object) => encodeRows(inventory, object.rows))),
  }));
}
