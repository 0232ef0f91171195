import { partitionPoint } from "../../kernel/common/collections.ts";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { gather } from "../../kernel/common/gather.ts";
import { unknownFormat } from "../../kernel/errors/errors.ts";
import type { OpenedFolder } from "../../kernel/graft/folder-reader.ts";
import { type GraftRecord, NO_BYTES } from "../../kernel/graft/record.ts";
import { refusal } from "../../kernel/graft/refusal.ts";
import { STAMP_BYTES } from "./stamps.ts";

// Graft records no save times, so a bundle carries them in one orphan payload, which Graft keeps and ignores. After
// its first line come entries in ascending order: the first half of a record's digest, and that record's stamp.

const TITLE = "forgetgate-save-times/";
const FIRST_LINE = Buffer.from(`${TITLE}1\n`);
const KEY_BYTES = 16;
const ENTRY_BYTES = KEY_BYTES + STAMP_BYTES;

export const isSaveTimes = (start: Buffer): boolean => start.toString("latin1", 0, TITLE.length) === TITLE;

export class SaveTimesWriter {
  /** As Latin-1 text, which is compact and sorts as the bytes do. */
  readonly #entries: string[] = [];
  readonly #entry = Buffer.alloc(ENTRY_BYTES);

  add(digest: Digest, stamp: Buffer): void {
    this.#entry.write(digest, 0, KEY_BYTES, "hex");
    stamp.copy(this.#entry, KEY_BYTES);
    this.#entries.push(this.#entry.toString("latin1"));
  }

  /** The same records and times always give the same bytes. A bundle of nothing needs no payload. */
  finish(): GraftRecord | undefined {
    if (this.#entries.length === 0) return undefined;
    const payload = Buffer.alloc(FIRST_LINE.length + this.#entries.length * ENTRY_BYTES);
    let offset = FIRST_LINE.copy(payload);
    for (const entry of this.#entries.sort()) offset += payload.write(entry, offset, "latin1");
    return { kind: "content", digest: sha256(payload), document: NO_BYTES, payload };
  }
}

export class SaveTimes {
  readonly digest: Digest;
  readonly #entries: Buffer;

  constructor(digest: Digest, payload: Buffer) {
    if (!payload.subarray(0, FIRST_LINE.length).equals(FIRST_LINE)) {
      throw unknownFormat("Bundle", Number.parseInt(payload.toString("latin1", TITLE.length, TITLE.length + 9), 10));
    }
    this.digest = digest;
    this.#entries = payload.subarray(FIRST_LINE.length);
    if (this.#entries.length % ENTRY_BYTES !== 0) {
      throw refusal("invalid_bundle", `content/${digest}`, "These save times end in the middle of an entry.");
    }
  }

  /** A record that was added outside Forgetgate has none. */
  stampOf(digest: Digest): Buffer | undefined {
    const key = Buffer.from(digest.slice(0, 2 * KEY_BYTES), "hex");
    const compare = (start: number): number =>
      key.readUInt32BE() - this.#entries.readUInt32BE(start) || key.compare(this.#entries, start, start + KEY_BYTES);
    const start = ENTRY_BYTES * partitionPoint(this.#entries.length / ENTRY_BYTES, (n) => compare(n * ENTRY_BYTES) > 0);
    if (start === this.#entries.length || compare(start) !== 0) return undefined;
    return this.#entries.subarray(start + KEY_BYTES, start + ENTRY_BYTES);
  }
}

async function startOf(payload: GraftRecord["payload"]): Promise<Buffer> {
  if (Buffer.isBuffer(payload)) return payload;
  for await (const chunk of payload.open()) return Buffer.from(chunk);
  return NO_BYTES;
}

/** The save times in a folder, if any. They are among its objects, so they are found even without `bundle.json`. */
export async function saveTimesIn(folder: OpenedFolder): Promise<SaveTimes | undefined> {
  let times: SaveTimes | undefined;
  for (const orphan of folder.inventory.orphans) {
    const payload = folder.payload(orphan);
    if (!isSaveTimes(await startOf(payload))) continue;
    if (times) {
      const cause = "The folder mixes the objects of two bundles. Take them in one at a time.";
      throw refusal("invalid_bundle", `content/${orphan.digest}`, cause);
    }
    times = new SaveTimes(orphan.digest, Buffer.isBuffer(payload) ? payload : await gather(payload.open()));
  }
  return times;
}
