import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { assertSize } from "../../kernel/graft/payload-check.ts";
import { assertDigest } from "../../kernel/graft/reference.ts";
import { naming, refusal } from "../../kernel/graft/refusal.ts";
import { assertHashesTo } from "../../kernel/graft/stored-object.ts";
import { type Draft, type DraftPayload, documentDraft, orphanDraft } from "../../storage/catalog/drafts.ts";
import { hasPayload } from "../../storage/catalog/entry.ts";
import { isSaveTimes } from "./save-times.ts";
import type { Staging } from "./staging.ts";
import { isOwnStamp, timeIn } from "./stamps.ts";
import type { WireRecord } from "./wire.ts";

/**
 * The time between two ranks: large enough for a double to hold, and so small that the longest history spans seconds.
 */
const RANK_MILLISECONDS = 2 ** -10;
const MAX_RANK = 10_000_000;

/**
 * A record's save time: that of its stamp, if it has one. A record from the store's own untimed copy gets that copy's
 * time. Any other counts as saved when the import started.
 */
function saveTimeOf({ taken, startedAt }: Staging, { stamp, rank = 0 }: WireRecord): number {
  if (stamp) return timeIn(stamp).savedAt;
  if (taken && !taken.hasTimes) return taken.at ?? startedAt;
  return startedAt + Math.min(rank, MAX_RANK) * RANK_MILLISECONDS;
}

function orphanDigest({ document, payload }: WireRecord): Digest {
  const digest = document.toString();
  assertDigest(digest, "digest of orphan content");
  if (typeof payload === "number" || !isSaveTimes(payload)) return digest;
  throw refusal("invalid_part", `content/${digest}`, "These are a bundle's save times, which no store keeps.");
}

/** The catalog entry of a record that a client has sent, after the checks that the record alone allows. */
export function draftOf(staging: Staging, inlineBytes: number, record: WireRecord): Draft {
  const { handles } = staging;
  const { kind, document, payload, stamp } = record;
  const isApart = typeof payload === "number";
  const size = isApart ? payload : payload.length;
  if (hasPayload(kind) ? !isApart && size > inlineBytes : isApart || size > 0) {
    throw invalid("invalid_part", `A ${kind} in the part has a payload that does not belong there.`);
  }
  const placed: DraftPayload = isApart ? { upload: "" } : payload;
  const savedAt = saveTimeOf(staging, record);
  let draft: Draft;
  if (kind === "content") {
    draft = orphanDraft(handles, { digest: orphanDigest(record), size }, placed, savedAt);
  } else {
    try {
      draft = documentDraft(handles, kind, document, placed, savedAt);
    } catch (error) {
      return naming(`${kind}s/${sha256(document)}`, () => {
        throw error;
      });
    }
  }
  const { entry } = draft;
  if (stamp && !isOwnStamp(handles, entry.digest, stamp)) {
    throw refusal("invalid_part", `${kind}s/${entry.digest}`, "Its save time is not one that this store gave it.");
  }
  if (!hasPayload(kind)) return draft;
  assertSize(`content/${entry.content}`, entry.size, size);
  if (!isApart) assertHashesTo(`content/${entry.content}`, entry.content, payload);
  const clockSecond = stamp && kind === "revision" ? timeIn(stamp).clockSecond : 0;
  return clockSecond === 0 ? draft : { ...draft, entry: { ...entry, sequence: clockSecond } };
}
