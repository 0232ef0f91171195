import pMap from "p-map";
import { requestDisposal } from "../../forget/requests/submit.ts";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Hold, holdsOf } from "../../storage/journal/holds.ts";
import { keptFormOf } from "./kept-tickets.ts";
import { getNote, putNote } from "./notes.ts";

// A hold's case reference is kept as a ticket is: for good if it matches a pattern, and otherwise in a note until the end.

type ReferenceTerms = Pick<Hold, "reference" | "referenceKept" | "hasNote">;

/** What the hold itself may store of a reference. */
export async function referenceTermsOf(ctx: Context, store: string, text: string | undefined): Promise<ReferenceTerms> {
  if (text === undefined) return {};
  // Nothing may keep a hold from being placed, and a note is the safe place for any text.
  const reference = await keptFormOf(ctx, store, text).catch(() => undefined);
  return reference === undefined ? { hasNote: true } : { reference, referenceKept: true };
}

/** Call once the hold is in force. Gives it without the reference if that could not be written. */
export async function noteReference(ctx: Context, store: string, hold: Hold, text: string | undefined): Promise<Hold> {
  if (!hold.hasNote) return hold;
  try {
    await putNote(ctx, store, hold.id, { ticket: text });
    // The disposal that follows a release may have come before this write.
    const inForce = await holdsOf(ctx, await enter(ctx, store));
    if (!inForce.some(({ id }) => id === hold.id)) await requestDisposal(ctx, store);
    return { ...hold, reference: text };
  } catch (error) {
    ctx.log("reference_not_kept", { store, hold: hold.id, code: codeOf(error) });
    return hold;
  }
}

/** Adds its case reference to each of these holds that is in force. */
export async function withReferences<Listed extends Pick<Hold, "id">>(
  ctx: Context,
  store: string,
  listed: readonly Listed[],
): Promise<(Listed & ReferenceTerms)[]> {
  if (listed.length === 0) return [];
  const stored = new Map((await holdsOf(ctx, await enter(ctx, store))).map((hold) => [hold.id, hold]));
  const join = async (hold: Listed): Promise<Listed & ReferenceTerms> => {
    const { reference, referenceKept, hasNote } = stored.get(hold.id) ?? {};
    if (hasNote) return { ...hold, reference: (await getNote(ctx, store, hold.id)).ticket };
    return reference === undefined ? hold : { ...hold, reference, referenceKept };
  };
  return pMap(listed, join, { concurrency: 16 });
}
