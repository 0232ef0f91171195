import { at } from "../../kernel/common/collections.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { bareReferences, type LooseReference } from "../../store/access/references.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import { ATTRIBUTION_FORMAT, ATTRIBUTION_PREFIX } from "../../store/person-records/attribution-record.ts";
import { saveMany } from "../../store/saves/save.ts";

/** Makes a stored revision about these people, as if it had been saved so. Its reference stays the same. */
export async function attribute(
  ctx: Context,
  store: string,
  reference: LooseReference,
  about: readonly string[],
): Promise<void> {
  const target = at(bareReferences(store, [reference]), 0);
  if (about.length === 0) throw invalid("invalid_input", "Name at least one person whom the revision is about.");
  if (target.id.startsWith(RESERVED_PREFIX)) {
    throw invalid("reserved_id", `Forgetgate's own artifacts, under "${RESERVED_PREFIX}", cannot be attributed.`);
  }
  const id = ATTRIBUTION_PREFIX + (await handlesFor(ctx, store))("object", target.revision);
  const payload = JSON.stringify({ format: ATTRIBUTION_FORMAT, id });
  const link = { id, payload, mediaType: "application/json", about, dependencies: [target] };
  await saveMany(ctx, store, [link], { reserved: true });
}
