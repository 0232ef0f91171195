import type { Request } from "../../forget/requests/request.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Handle, type Handles, handlesFor } from "../../storage/journal/handles.ts";
import { pinJson, pinnedJson } from "../../storage/journal/pins.ts";
import { issueTicket, readTicket } from "../../storage/journal/tickets.ts";
import { distinctIdentifiers } from "../../store/identifiers/identifier.ts";

/** What a request keeps of the list from which it was filed: positions and keyed hashes, and no text from the file. */
export interface ListRows {
  /** Of the file's bytes. */
  readonly file: Handle;
  /** Of what the sheet displays, which stays the same when a spreadsheet saves the file again. */
  readonly cells: Handle;
  /** The sheet's place in the workbook, from 0. */
  readonly sheet: number;
  readonly encoding?: string | undefined;
  readonly header?: number | undefined;
  /** For each of the request's first people, the rows that name them. */
  readonly people: readonly (readonly number[])[];
  readonly skipped: readonly number[];
  readonly hidden: readonly number[];
}

interface RowMap {
  readonly rows: ListRows;
  readonly identifiers: Handle;
}

const handleOfAll = (handles: Handles, identifiers: readonly string[]): Handle =>
  handles("list-people", identifiers.join("\n"));

/** What a caller carries from reading a list to filing it. It is sealed, so nothing else can reach the witness by it. */
export function issueRowMap(handles: Handles, rows: ListRows, subjects: readonly string[]): string {
  const identifiers = handleOfAll(handles, distinctIdentifiers(subjects));
  return issueTicket(handles, "list", { rows, identifiers } satisfies RowMap);
}

/** Keeps a row map for good, if the people start with those for whom it was made. */
export async function pinRowMap(
  ctx: Context,
  store: string,
  rowMap: string,
  people: readonly string[],
): Promise<Digest> {
  const handles = await handlesFor(ctx, store);
  const map = readTicket<RowMap>(handles, "list", rowMap);
  const named = distinctIdentifiers(people);
  if (!map || map.identifiers !== handleOfAll(handles, named.slice(0, map.rows.people.length))) {
    throw invalid("list_mismatch", "The row map was not made in this store for these people, in this order.", {
      next: "Give the list's own subjects first, and any others after them.",
    });
  }
  return pinJson(ctx, store, map.rows);
}

export async function listRowsOf(ctx: Context, { store, register }: Request): Promise<ListRows | undefined> {
  return register?.list === undefined ? undefined : pinnedJson<ListRows>(ctx, store, register.list);
}
