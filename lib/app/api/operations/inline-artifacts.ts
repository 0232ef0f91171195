import type { z } from "zod";
import { at } from "../../../kernel/common/collections.ts";
import type { Frozen } from "../../../kernel/common/inferred.ts";
import { ignoring } from "../../../kernel/errors/errors.ts";
import { assertText } from "../../../kernel/graft/text.ts";
import type { Context } from "../../../kernel/ports/context.ts";
import type { Located } from "../../../storage/catalog/entry.ts";
import type { ImageReader } from "../../../storage/image/image-reader.ts";
import { FEW_IDS } from "../../../storage/image/newest-single.ts";
import { reading } from "../../../store/access/access.ts";
import { currentEntries } from "../../../store/access/current.ts";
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

const inline = ({ bytes, ...info }: Artifact): ArtifactOrReference =>
  Object.assign(info, { base64: bytes.toString("base64") });

/** As many payloads as fit in one answer, and the references of the others. */
export function inlineWhatFits(artifacts: readonly Artifact[]): ArtifactOrReference[] {
  let total = 0;
  return artifacts.map((artifact) => {
    total += artifact.size;
    return total <= MAX_PAYLOADS_BYTES ? inline(artifact) : { reference: artifact.reference };
  });
}

const isSmall = ({ size }: Located): boolean => size <= MAX_INLINE_BYTES;

/** An answer for as many leading entries as fit, and `null` for each that is absent. It loads no payload that it will not send. */
async function answerWhatFits(
  image: ImageReader,
  entries: readonly (Located | undefined)[],
): Promise<(ArtifactOrReference | null)[]> {
  let total = 0;
  const firstTooMany = entries.findIndex((entry) => {
    total += entry && isSmall(entry) ? entry.size : 0;
    return total > MAX_PAYLOADS_BYTES;
  });
  const fitting = firstTooMany < 0 ? entries : entries.slice(0, firstTooMany);
  const loaded = await loadArtifacts(image, fitting.filter((entry) => entry !== undefined).filter(isSmall));
  let next = 0;
  return fitting.map((entry) => {
    if (!entry) return null;
    if (isSmall(entry)) return inline(at(loaded, next++));
    return { reference: currentReference(image.head, { id: entry.name, revision: entry.digest }) };
  });
}

export function readWhatFits(
  ctx: Context,
  store: string,
  references: readonly ReadReference[],
  options: ReadManyOptions,
): Promise<{ artifacts: ArtifactOrReference[]; answered: number }> {
  return reading(ctx, store, async (image) => {
    const answers = await answerWhatFits(image, await locateMany(image, references, options));
    return { artifacts: answers.filter((answer) => answer !== null), answered: answers.length };
  });
}

/** The current artifacts of as many leading ids as fit. A store that does not exist yet has none. */
export async function getWhatFits(
  ctx: Context,
  store: string,
  ids: readonly string[],
): Promise<(ArtifactOrReference | null)[]> {
  for (const id of ids) assertText(id, "id");
  const fetch = async (image: ImageReader): Promise<(ArtifactOrReference | null)[]> =>
    answerWhatFits(image, await currentEntries(image, ids));
  const options = ids.length <= FEW_IDS ? { ids } : {};
  return (await reading(ctx, store, fetch, options).catch(ignoring("unknown_store"))) ?? ids.map(() => null);
}
