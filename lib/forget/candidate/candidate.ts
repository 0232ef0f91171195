import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { NO_BYTES } from "../../kernel/graft/record.ts";
import { polls } from "../../kernel/ports/backoff.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Descriptor, Run, TableSpan } from "../../storage/base/descriptor.ts";
import type { ByteSpan } from "../../storage/base/pack-table.ts";
import type { BlobAddress } from "../../storage/catalog/records.ts";
import { decodeEnvelope, encodeEnvelope } from "../../storage/image/frame.ts";
import type { Image, Inherited, JournalEntry, TombstoneChunk } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Handles, handlesFor } from "../../storage/journal/handles.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { imageAt, type ObjectAddress, type Site, workRoot } from "../../storage/layout.ts";

/** The attempt has ended or cannot succeed, so the state machine recovers instead of repeating the step. */
export class AttemptDead extends Error {
  override readonly name = "AttemptDead";
}

/** A run whose catalog and index are written. Its table waits for the digests of the packs that the copying makes. */
export interface DraftRun extends Run {
  /** For a new run: the entries of its table. */
  readonly objects?: readonly TableSpan[];
  /** For a run that loses records: by id, the entry that takes the place of one, or `null` if it goes. */
  readonly tableChanges?: Readonly<Record<string, TableSpan | null>>;
}

export interface CandidatePlan {
  readonly requests: readonly string[];
  readonly holds: Digest | undefined;
  readonly ranges: number;
  readonly base: Omit<Descriptor, "runs"> & { readonly runs: readonly DraftRun[] };
  /** How many bytes of packs and large payloads the copying reads back. */
  readonly bytesRead: number;
  readonly allReadSince: number;
  /** Of a backup: the names of the earlier ones that were found damaged. */
  readonly damagedBackups: readonly string[];
}

/** An object is only read, copied whole, or trimmed to some spans. Or packs are assembled, record by record. */
export type CopyTask =
  | { readonly kind: "check"; readonly from: BlobAddress }
  | { readonly kind: "copy"; readonly from: BlobAddress; readonly key: string }
  | { readonly kind: "trim"; readonly from: BlobAddress; readonly key: string; readonly spans: readonly ByteSpan[] }
  | { readonly kind: "assemble"; readonly packs: readonly { readonly key: string; readonly rows: number }[] };

/** Its body is a catalog block: the rows of its "assemble" tasks in order, each at its place in `containers`. */
export interface Job {
  readonly tasks: readonly CopyTask[];
  readonly containers: readonly ObjectAddress[];
}

export interface RangeResult {
  /** By key, the digests of the packs that it trimmed or assembled. */
  readonly digests: Readonly<Record<string, Digest>>;
  /** The keys of source objects that did not give the planned bytes. */
  readonly suspects: readonly string[];
}

/** All that `retire` appends. */
export interface Sealed extends Pick<JournalEntry, "deleted" | "lastPurge"> {
  readonly image: Image;
  /** Pins the objects that only the image it replaces uses. A backup replaces none. */
  readonly letGo: Digest | undefined;
  readonly generation: number;
  readonly tombstones: readonly TombstoneChunk[];
  readonly holds: Digest | undefined;
  readonly outcome: Digest;
  /** Of a backup: an older one holds something that a Forget reaches, so they must all go. */
  readonly leavesOut: boolean;
  readonly inherited?: readonly Inherited[] | undefined;
}

/** `carried` has the keys of the live tail objects that were taken in before the fence. Readers consult it. */
type Documents = { plan: CandidatePlan; sealer: string; carried: string[]; sealed: Sealed } & Record<
  `job-${number}`,
  Job
> &
  Record<`result-${number}`, RangeResult>;

/**
 * The image that an attempt is building. It becomes the live image, or a backup, only if the attempt succeeds. The
 * attempt's steps pass their results to each other in work files inside it, each of which is written once.
 */
export class Candidate {
  readonly ctx: Context;
  readonly head: JournalEntry;
  readonly name: string;
  readonly site: Site;
  readonly handles: Handles;

  private constructor(ctx: Context, head: JournalEntry, name: string, site: Site, handles: Handles) {
    this.ctx = ctx;
    this.head = head;
    this.name = name;
    this.site = site;
    this.handles = handles;
  }

  /** `undefined` if the attempt has ended. */
  static async open(ctx: Context, store: string, image: string): Promise<Candidate | undefined> {
    return Candidate.at(ctx, await enter(ctx, store), image);
  }

  /** The same, for a caller that has just read the head. */
  static async at(ctx: Context, head: JournalEntry, image: string): Promise<Candidate | undefined> {
    const { store } = head;
    if (head.attempt?.image !== image) return undefined;
    return new Candidate(
      ctx,
      head,
      image,
      imageAt(ctx, head.attempt.bucket, store, image),
      await handlesFor(ctx, store),
    );
  }

  async write<Name extends keyof Documents>(
    name: Name,
    value: Documents[Name],
    lease: Lease,
    body: Buffer = NO_BYTES,
  ): Promise<void> {
    const key = workRoot(this.site) + name;
    const bytes = encodeEnvelope(this.handles, key, value, body);
    await this.site.objects.put(key, bytes, { ifAbsent: true, sha256: sha256(bytes), signal: lease() });
  }

  /** Reads a work file, if it exists. Its checksum is keyed, so an edited plan is rejected. */
  async find<Name extends keyof Documents>(name: Name): Promise<{ value: Documents[Name]; body: Buffer } | undefined> {
    const key = workRoot(this.site) + name;
    const bytes = await this.site.objects.get(key);
    if (!bytes) return undefined;
    try {
      return decodeEnvelope(this.handles, key, bytes);
    } catch (cause) {
      throw new AttemptDead(`${key} was changed.`, { cause });
    }
  }

  async read<Name extends keyof Documents>(name: Name): Promise<{ value: Documents[Name]; body: Buffer }> {
    const found = await this.find(name);
    if (!found) throw new AttemptDead(`The ${name} of image ${this.name} is missing.`);
    return found;
  }

  /**
   * For a repeated step: waits for the first run of that step to write a work file, for as long as the attempt lasts.
   */
  async awaited<Name extends keyof Documents>(name: Name): Promise<Documents[Name] | undefined> {
    // Within one process a step is repeated only after it has failed, so no earlier run can still write the document.
    const patience = this.ctx.runsEveryStep ? 0 : this.ctx.tuning.fenceMilliseconds;
    for await (const _ of polls(this.ctx.clock, patience)) {
      const found = await this.find(name);
      if (found || !(await Candidate.open(this.ctx, this.head.store, this.name))) return found?.value;
    }
    return undefined;
  }
}
