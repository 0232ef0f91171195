import type { z } from "zod";
import { at } from "../../../kernel/common/collections.ts";
import type { Frozen } from "../../../kernel/common/inferred.ts";
import type { Context } from "../../../kernel/ports/context.ts";
import type { Located } from "../../../storage/catalog/entry.ts";
import { reading } from "../../../store/access/access.ts";
import { currentReference } from "../../../store/access/references.ts";
import {
  type Artifact,
  loadArtifacts,
  locateMany,
  type ReadManyOptions,
  type ReadReference,
} from "../../../store/reads/read.ts";
import { MAX_INLINE_BYTES, MAX_PAYLOADS_BYTES } from "../definition/limits.ts";
import type { artifactOrReference } from "../schemas/common.ts";

type ArtifactOrReference = Frozen<z.input<typeof artifactOrReference>>;

const inline = ({ bytes, ...info }: Artifact): ArtifactOrReference => ({ ...info, base64: bytes.toString("base64") });

/** As many payloads as fit in one answer, and the references of the others. */
export function inlineWhatFits(artifacts: readonly Artifact[]): ArtifactOrReference[] {
  let total = 0;
  return artifacts.map((artifact) => {
    total += artifact.size;
    return total <= MAX_PAYLOADS_BYTES ? inline(artifact) : { reference: artifact.reference };
  });
}

/** Answers as many leading references as fit, and loads no payload that it will not send. */
export function readWhatFits(
  ctx: Context,
  store: string,
  references: readonly ReadReference[],
  options: ReadManyOptions,
): Promise<{ artifacts: ArtifactOrReference[]; answered: number }> {
  return reading(ctx, store, async (image) => {
    const isSmall = ({ size }: Located): boolean => size <= MAX_INLINE_BYTES;
    const entries: Located[] = [];
    let total = 0;
    let answered = 0;
    for (const entry of await locateMany(image, references, options)) {
      if (entry && isSmall(entry)) total += entry.size;
      if (total > MAX_PAYLOADS_BYTES) break;
      if (entry) entries.push(entry);
      answered++;
    }
    const loaded = await loadArtifacts(image, entries.filter(isSmall));
    let next = 0;
    const artifacts = entries.map((entry) =>
      isSmall(entry)
        ? inline(at(loaded, next++))
        : { reference: currentReference(image.head, { id: entry.name, revision: entry.digest }) },
    );
    return { artifacts, answered };
  });
}
