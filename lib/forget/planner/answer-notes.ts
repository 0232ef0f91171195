import { ignoring } from "../../kernel/errors/errors.ts";
import { NO_BYTES } from "../../kernel/graft/record.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { IndexAnswers, type StoredAnswers } from "../../storage/base/index-answers.ts";
import { isReadWhole } from "../../storage/base/merge-policy.ts";
import { decodeEnvelope, encodeEnvelope } from "../../storage/image/frame.ts";
import { findNote, putNote } from "../../storage/image/image-notes.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import type { Request } from "../requests/request.ts";

// Where steps share no cache, a preview leaves the indexes' answers for its attempt, as a note of the live image. A wrong
// answer could hide data from the Forget, so the note has a keyed checksum.

const noteKey = (ctx: Context, head: JournalEntry, id: string): string => `${liveSite(ctx, head).prefix}answers/${id}`;

export async function noteAnswers(
  ctx: Context,
  head: JournalEntry,
  { id }: Request,
  { stored }: IndexAnswers,
): Promise<void> {
  if (ctx.runsEveryStep || Object.keys(stored).length === 0) return;
  const key = noteKey(ctx, head, id);
  await putNote(ctx, key, encodeEnvelope(await handlesFor(ctx, head.store), key, stored, NO_BYTES).toString("base64"));
}

/** None if the note is absent or has been changed. */
export async function answersOfPreview(ctx: Context, head: JournalEntry, { id, kind }: Request): Promise<IndexAnswers> {
  if (ctx.runsEveryStep || kind !== "forget" || isReadWhole(ctx, head)) return new IndexAnswers();
  const key = noteKey(ctx, head, id);
  const handles = await handlesFor(ctx, head.store);
  const decode = (text: string | undefined): StoredAnswers | undefined =>
    text === undefined ? undefined : decodeEnvelope<StoredAnswers>(handles, key, Buffer.from(text, "base64")).value;
  return new IndexAnswers(await findNote<string>(ctx, key).then(decode).catch(ignoring("damaged")));
}
