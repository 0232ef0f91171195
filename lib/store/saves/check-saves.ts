import { sum } from "../../kernel/common/collections.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Image } from "../../storage/journal/entry.ts";
import { enforce, type Limits } from "../../storage/journal/limits.ts";
import { bareReferences, requireRevisions } from "../access/references.ts";
import type { PeopleInSaves } from "../people/about.ts";
import type { Prepared } from "./prepare.ts";

interface Room {
  readonly limits: Limits;
  readonly image: Pick<Image, "objects" | "bytes">;
}

export function checkLimits(
  ctx: Context,
  { limits, image }: Room,
  saves: readonly Prepared[],
  people: PeopleInSaves,
): void {
  enforce(limits, "maxArtifacts", saves.length, "The number of saves in the batch");
  enforce(limits, "maxArtifacts", people.references.length, "The number of people");
  const inline = ({ document, revision: { size } }: Prepared): number =>
    document.length + (size <= ctx.tuning.inlineBytes ? size : 0);
  if (saves.length > 1) enforce(limits, "maxBatchBytes", sum(saves, inline), "The size of the batch");
  enforce(limits, "maxObjects", image.objects + saves.length + people.newcomers, "The number of objects");
  enforce(limits, "maxTotalBytes", image.bytes + sum(saves, ({ revision }) => revision.size), "The store's size");
  for (const { revision, document } of saves) {
    const { id, size, dependencies } = revision;
    enforce(limits, "maxPayloadBytes", size, `The size of "${id}"`);
    enforce(limits, "maxArtifacts", dependencies.length, `The number of dependencies of "${id}"`);
    enforce(limits, "maxDocumentBytes", document.length, `The size of the revision record of "${id}"`);
  }
}

/** The dependencies that the store must hold: all but the people, and the earlier saves of the same batch. */
export function outsideNeeds(saves: readonly Prepared[], people: PeopleInSaves): Reference[] {
  const idOf = new Map(people.references.map(({ id, revision }) => [revision, id]));
  const outside: Reference[] = [];
  for (const { revision, digest } of saves) {
    for (const need of revision.dependencies) if (idOf.get(need.revision) !== need.id) outside.push(need);
    idOf.set(digest, revision.id);
  }
  return outside;
}

/** Checks the limits and the dependencies. */
export async function checkSaves(image: ImageReader, saves: readonly Prepared[], people: PeopleInSaves): Promise<void> {
  checkLimits(image.ctx, image.head, saves, people);
  const needs = bareReferences(image.head.store, outsideNeeds(saves, people));
  // A store whose content is lost must not look new.
  await image.base.descriptor();
  if (needs.length > 0) await requireRevisions(image, needs);
}
