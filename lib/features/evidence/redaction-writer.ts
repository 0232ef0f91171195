import pMap from "p-map";
import { AttemptDead, type Candidate } from "../../forget/candidate/candidate.ts";
import type { CarryOver, SealingAdditions } from "../../forget/candidate/carry-over.ts";
import type { Blueprint } from "../../forget/planner/blueprint.ts";
import { signJws } from "../../kernel/access/sign-jws.ts";
import { runsOf } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { encodeRevision } from "../../kernel/graft/revision.ts";
import { type Draft, revisionDraft } from "../../storage/catalog/drafts.ts";
import { firstNamedAt, seqKey } from "../../storage/journal/entry.ts";
import { nextSaveTime } from "../../store/access/save-time.ts";
import { evidenceId, OPENING, PIECE_TYPE, personalId, recordOf } from "./names.ts";
import { isEvidence, personalParts, rowNamed } from "./planning-rule.ts";
import { REDACTION_TYPE, type RedactionClaims } from "./redaction-record.ts";
import type { RedactionReason } from "./vocabulary.ts";

const BATCH = 1000;
const CONCURRENCY = 16;

const redactionsRoot = (store: string, record: string): string => `redactions/${store}/${record}/`;

/** Where the witness keeps the redaction record that was signed for an image. */
export const redactionKey = (store: string, record: string, image: string): string =>
  redactionsRoot(store, record) + seqKey(firstNamedAt(image));

/**
 * Adds a signed redaction record to a candidate for each personal part that it removes, so both take effect together.
 */
export class RedactionWriter implements SealingAdditions {
  readonly #candidate: Candidate;
  readonly #blueprint: Blueprint;
  readonly #carryOver: CarryOver;
  readonly #written = new Set<string>();
  readonly #recovered = new Set<string>();

  constructor(candidate: Candidate, blueprint: Blueprint, carryOver: CarryOver) {
    this.#candidate = candidate;
    this.#blueprint = blueprint;
    this.#carryOver = carryOver;
  }

  /** Signs for the parts that the plan now removes. Only what is new since the last call costs a signature. */
  async catchUp(): Promise<void> {
    const reasons = this.#reasons();
    if ([...this.#written].some((record) => !reasons.has(record))) {
      throw new AttemptDead("A late write holds a record that the candidate calls redacted.");
    }
    const fresh = [...reasons].filter(([record]) => !this.#written.has(record));
    await this.#add(fresh, async ([record, reason]) => this.#draft(record, await this.#sign(record, reason)));
    for (const [record] of fresh) this.#written.add(record);
  }

  /**
   * For an import or restore: puts back from the witness the redaction records that the store has lost. An old copy can
   * bring a record's evidence without its later redaction record.
   */
  async start(): Promise<void> {
    const { ctx, head } = this.#candidate;
    const { inventory, keeps, claims } = this.#blueprint;
    if (!claims.some(({ order }) => order.source) || head.tombstones.length === 0) return;
    const kept = inventory.rowsWhere((row) => isEvidence(inventory, row) && keeps(row));
    const names = new Set(kept.map((row) => inventory.name(row)));
    const records = [...new Set([...names].map(recordOf))].filter(
      (record) =>
        !names.has(evidenceId(record, "redaction")) && rowNamed(inventory, personalId(record, OPENING)) === undefined,
    );
    await this.#add(records, async (record) => {
      // Aborted attempts sign too. None signs once the record is redacted, so the last signature is the one that took
      // effect.
      const last = (await ctx.witness.list(redactionsRoot(head.store, record))).at(-1);
      const jws = last && (await ctx.witness.get(last.key));
      if (jws) this.#recovered.add(record);
      return jws && this.#draft(record, jws);
    });
  }

  /** A message that goes with its document has the document's reason. */
  #reasons(): Map<string, RedactionReason> {
    const { inventory, claims, merge } = this.#blueprint;
    const lacks = (id: string): boolean => rowNamed(inventory, id) === undefined;
    // A past Forget can reach a personal part that only another copy still had. Its evidence comes in without it.
    const isUnrecorded = ([record]: [string, unknown]): boolean =>
      lacks(personalId(record, OPENING)) && lacks(evidenceId(record, "redaction")) && !this.#recovered.has(record);
    const leftOut = [...(merge?.removedUnits ?? [])].filter(isUnrecorded);
    const reasons = new Map(leftOut.map(([record, reason = "forget"]) => [record, reason]));
    for (const { effect, roots } of claims) {
      const given = (row: number): string | undefined => roots.reasons?.[recordOf(inventory.name(row))];
      for (const [record, rows] of personalParts(inventory, effect.removed.keys())) {
        if (!lacks(evidenceId(record, "redaction"))) continue;
        const inherited = rows.flatMap((row) => inventory.needs(row).flatMap((need) => given(need) ?? []));
        reasons.set(record, roots.reasons?.[record] ?? reasons.get(record) ?? inherited[0] ?? "forget");
      }
    }
    // The engine carries reasons as text. Only this feature and retention ever give one.
    return reasons as Map<string, RedactionReason>;
  }

  async #sign(record: string, reason: RedactionReason): Promise<Buffer> {
    const { ctx, head, name } = this.#candidate;
    const { inventory } = this.#blueprint;
    const certificate = rowNamed(inventory, evidenceId(record, "certificate"));
    const claims: RedactionClaims = {
      format: 1,
      record,
      certificateHash: certificate === undefined ? undefined : inventory.content(certificate),
      redactedAt: Math.floor(ctx.clock.now()),
      reason,
    };
    const jws = Buffer.from(await signJws(ctx.keys, REDACTION_TYPE, claims));
    await ctx.witness.put(redactionKey(head.store, record, name), jws, { ifAbsent: true });
    return jws;
  }

  #draft(record: string, jws: Buffer): Draft {
    const { ctx, handles } = this.#candidate;
    const id = evidenceId(record, "redaction");
    const revision = { id, payload: sha256(jws), size: jws.length, mediaType: PIECE_TYPE, dependencies: [] };
    return revisionDraft(handles, revision, encodeRevision(revision), jws, nextSaveTime(ctx));
  }

  async #add<T>(items: readonly T[], draftOf: (item: T) => Promise<Draft | undefined>): Promise<void> {
    for (const run of runsOf(items, BATCH)) {
      const drafts = await pMap(run, draftOf, { concurrency: CONCURRENCY });
      // A backup has no tail. A restore from it finds the record in the witness.
      if (this.#candidate.site.bucket === "backups") continue;
      await this.#carryOver.add(drafts.filter((draft) => draft !== undefined));
    }
  }
}
