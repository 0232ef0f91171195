import type { Digest } from "../common/digest.ts";
import { assertFollows, type Decision } from "./decision.ts";
import { assertWithin, type GraftLimits } from "./limits.ts";
import { decisionKey, type ManifestEntry } from "./manifest.ts";
import { naming, refusal } from "./refusal.ts";

/** A decision less its free text, which certification has no more use for. */
type ChainLink = Omit<Decision, "stream" | "actor" | "reason"> & { readonly file: string; readonly size: number };

export type DecisionEntry = ManifestEntry & Pick<Decision, "stream" | "selection">;

/** Gathers decision records in any order, and checks that each stream is one unbroken chain. */
export class StreamCheck {
  readonly #streams = new Map<string, Map<string, ChainLink>>();

  /** False if the record was added before. */
  add(file: string, size: number, decision: Decision): boolean {
    const { stream, id, sequence, key, previous, action, selection, purpose } = decision;
    const expected = decisionKey(stream, sequence, id);
    if (file !== expected) {
      throw refusal("invalid_stream", `decisions/${file}`, `Its stream and sequence belong at decisions/${expected}.`);
    }
    const links = this.#streams.get(stream) ?? new Map<string, ChainLink>();
    if (links.has(file)) return false;
    this.#streams.set(stream, links.set(file, { file, size, id, sequence, key, previous, action, selection, purpose }));
    return true;
  }

  /** Every record, stream by stream and oldest first. */
  finish(hasSelection: (digest: Digest) => boolean, limits: GraftLimits): DecisionEntry[] {
    const entries: DecisionEntry[] = [];
    for (const [stream, links] of this.#streams) {
      const keys = new Set<string>();
      let head: ChainLink | undefined;
      let bytes = 0;
      for (const link of [...links.values()].sort((a, b) => a.sequence - b.sequence)) {
        const path = `decisions/${link.file}`;
        assertNext(path, link, head, keys);
        if (!hasSelection(link.selection)) {
          throw refusal("missing_object", path, `It names selections/${link.selection}, which is absent.`);
        }
        bytes += link.size;
        assertWithin(limits, "maxMetadataBytes", bytes, path);
        keys.add(link.key);
        head = link;
        entries.push({
          kind: "decisions",
          key: link.file,
          size: link.size,
          digest: link.id,
          stream,
          selection: link.selection,
        });
      }
    }
    return entries;
  }
}

function assertNext(path: string, link: ChainLink, head: ChainLink | undefined, keys: ReadonlySet<string>): void {
  const next = (head?.sequence ?? 0) + 1;
  if (link.sequence < next)
    throw refusal("invalid_stream", path, `Its stream has two records numbered ${link.sequence}.`);
  if (link.sequence > next) throw refusal("invalid_stream", path, `Record ${next} of its stream is absent.`);
  if (keys.has(link.key)) throw refusal("invalid_stream", path, "An earlier record of its stream has the same key.");
  naming(path, () => assertFollows(link, head));
}
