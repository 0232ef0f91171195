// Reads the stored images as docs/formats.md describes them, with none of the product's readers.
import type { Result } from "../../../lib/forget/requests/request.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import type { ByteRange } from "../../../lib/kernel/ports/object-store.ts";
import type { Descriptor, TreeSpan } from "../../../lib/storage/base/descriptor.ts";
import type { Image, JournalEntry } from "../../../lib/storage/journal/entry.ts";
import { type Bucket, imagesRoot, poolRoot } from "../../../lib/storage/layout.ts";
import { check } from "../violation.ts";
import { STORE, type World } from "./world.ts";

const BUCKETS = ["content", "backups"] as const;

/** How far ahead a process's clock can be. */
const MOST_SKEW = 60_000;

interface Base {
  readonly runs: Descriptor["runs"];
  /** By key, every object that it pins. */
  readonly objects: ReadonlyMap<string, TreeSpan & { holes?: unknown; retimed?: true }>;
}

const keptIn = ({ image, backups }: JournalEntry, bucket: Bucket): Image[] =>
  bucket === "content" ? [image] : backups.map((backup) => backup.image);

/** What the pools hold, and which images use it. */
export class Layout {
  /** The keys of the live objects that a story has damaged. */
  readonly harmed = new Set<string>();
  /** Every object that a committed image has used, as someone's copy of the buckets would have it. */
  readonly everStored = { content: new Map<string, Buffer>(), backups: new Map<string, Buffer>() };
  readonly #world: World;
  /** By image name, as each was when the journal committed it. */
  readonly #bases = new Map<string, Base>();

  /** When each byte of each object was last read. A key names its maker, so no key is in both buckets. */
  readonly #byteReadAt = new Map<string, Float64Array>();
  #attemptBeganAt: number;

  constructor(world: World) {
    this.#world = world;
  }

  /** An image must be whole at the moment that the journal commits it. */
  onEntry(entry: JournalEntry): void {
    if (entry.kind === "begin") this.#attemptBeganAt = this.#world.scheduler.now;
    if (entry.kind === "retire") this.#countChanges(this.#commit("content", entry.attempt.verified), entry.image);
    if (entry.kind !== "backup") return;
    const { objects } = this.#commit("backups", entry.backups.at(-1).image);
    const isShared = (key: string) => !key.includes(entry.backups.at(-1).image.name);
    if ([...objects.keys()].some(isShared)) this.#world.count("layout: backups that share objects");
  }

  onRead(key: string, size: number, { offset, length }: ByteRange = { offset: 0, length: size }): void {
    if (!key.startsWith(poolRoot(STORE))) return;
    const times = this.#byteReadAt.get(key) ?? new Float64Array(size);
    this.#byteReadAt.set(key, times.fill(this.#world.scheduler.now, offset, offset + length));
  }

  /** Whether the image that serves, or that has just been committed, pins an object. */
  isLive(key: string): boolean {
    const { attempt, image } = this.#world.head;
    return this.#bases.get((attempt?.verified ?? image).name)?.objects.has(key) ?? false;
  }

  /** The keys in the pools that no kept image uses. */
  strays(): string[] {
    const { head, storage } = this.#world;
    return BUCKETS.flatMap((bucket) => {
      const kept = keptIn(head, bucket).flatMap(({ name }) => this.#bases.get(name) ?? []);
      return storage[bucket].keysBelow(poolRoot(STORE)).filter((key) => !kept.some(({ objects }) => objects.has(key)));
    });
  }

  checkWhole(): void {
    for (const bucket of BUCKETS) for (const image of keptIn(this.#world.head, bucket)) this.#read(bucket, image);
  }

  checkReadSince(time: number, what: string): void {
    const kept = BUCKETS.flatMap((bucket) => keptIn(this.#world.head, bucket));
    for (const key of kept.flatMap(({ name }) => [...(this.#bases.get(name)?.objects.keys() ?? [])])) {
      check(this.#readSince(key) >= time, "Honest", `${what} left ${key} unread`);
    }
  }

  checkNoStrays(): void {
    const [stray] = this.strays();
    check(!stray, "Gone", `${stray} is still stored, and no image uses it`);
  }

  #readSince(key: string): number {
    return Math.min(...(this.#byteReadAt.get(key) ?? [0]));
  }

  #commit(bucket: Bucket, image: Image): Base {
    const base = this.#read(bucket, image);
    this.#bases.set(image.name, base);
    this.#checkReading(image, base);
    for (const key of base.objects.keys()) {
      if (!this.harmed.has(key)) this.everStored[bucket].set(key, this.#world.storage[bucket].objects.get(key));
    }
    return base;
  }

  /** The attempt has read all that it wrote, all that it had to, and all that its results say. */
  #checkReading({ name, allReadSince }: Image, { objects }: Base): void {
    const { head, isLarge, requests } = this.#world;
    const results: Record<string, Result> = this.#world.pinnedJson(head.outcome);
    const asked = [head, ...Object.keys(results).map((id) => requests.get(id))];
    const mustReadAll = !isLarge || asked.some(({ verify }) => verify === "all");
    if (isLarge && mustReadAll) this.#world.count("layout: large images read whole on request");
    let recordBytes = 0;
    for (const { key, size } of objects.values()) {
      const readAt = this.#readSince(key);
      const isRead = readAt >= this.#attemptBeganAt;
      check(isRead || !(mustReadAll || key.includes(name)), "Honest", `image ${name} was committed with ${key} unread`);
      check(readAt >= allReadSince - MOST_SKEW, "Honest", `image ${name} says that ${key} was read later than it was`);
      if (isRead && /\/(payload-)?\d+$/.test(key)) recordBytes += size;
    }
    for (const { verified } of Object.values(results)) {
      check(
        verified.bytesRead <= recordBytes,
        "Honest",
        `${verified.bytesRead} bytes are said read, of ${recordBytes}`,
      );
    }
  }

  #read(bucket: Bucket, { name, descriptor }: Image): Base {
    const bodyOf = (key: string, digest: string): Buffer => {
      const body = this.#world.storage[bucket].objects.get(key);
      const isWhole = this.harmed.has(key) || (body && sha256(body) === digest);
      check(isWhole, "Nothing lost", `image ${name} in ${bucket} needs ${key}, which is ${body ? "changed" : "gone"}`);
      return body;
    };
    const { runs = [] } = JSON.parse(String(bodyOf(`${imagesRoot(STORE)}${name}/base/descriptor.json`, descriptor)));
    const spans: TreeSpan[] = runs.flatMap(({ catalog, table, index }) => [...catalog, ...table, ...index]);
    for (const { key, sha256: digest, height } of spans) {
      const body = bodyOf(key, digest);
      if (height > 0) spans.push(...JSON.parse(String(body)));
    }
    const objects = new Map(spans.map((span) => [span.key, span]));
    check(objects.size === spans.length, "Exact", `image ${name} pins an object twice, so one Forget could take both`);
    return { runs, objects };
  }

  #countChanges({ runs, objects }: Base, replaced: Image): void {
    const before = this.#bases.get(replaced.name)?.runs ?? [];
    const spans = [...objects.values()];
    const stay = before.filter(({ name }) => runs.some((run) => run.name === name));
    const seen = {
      "two runs or more": runs.length > 1,
      "three runs or more": runs.length > 2,
      "runs merged into one": before.length - stay.length > 1 && runs.length > stay.length,
      "packs with holes": spans.some(({ holes }) => holes),
      "retimed rows": spans.some(({ retimed }) => retimed),
      "trees of three levels": spans.some(({ height }) => height > 1),
      "an index in several parts": runs.some(({ index }) => index.length > 1),
    };
    for (const [what, isSeen] of Object.entries(seen)) if (isSeen) this.#world.count(`layout: images with ${what}`);
  }
}
