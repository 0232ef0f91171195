import pMap from "p-map";
import type { PersonEffect } from "../../forget/requests/person-outcome.ts";
import { ensureReconciled } from "../../forget/requests/reconcile.ts";
import { hasEnded } from "../../forget/requests/request.ts";
import { getRequest } from "../../forget/requests/request-table.ts";
import { conflict } from "../../kernel/errors/errors.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { type Identifier, namesOf } from "../../store/person-records/spellings.ts";
import { mentionsOf } from "../register/handle-index.ts";

/**
 * Refuses to readmit someone of whose erasure a hold keeps other systems from hearing. After the release, a purge call would
 * take their new account too, and without one their old data would stay.
 */
export async function refuseIfErasureWaits({ ctx, head, handles }: ImageReader, identifier: Identifier): Promise<void> {
  const { store } = head;
  await ensureReconciled(ctx, store);
  const mentions = await pMap(namesOf(handles, identifier), (name) => mentionsOf(ctx, store, name));
  for (const { request: id, position = 0 } of mentions.flat()) {
    const request = await getRequest(ctx, id);
    const people = hasEnded(request) ? undefined : request.results.at(-1)?.people;
    if (people && (await pinnedJson<PersonEffect[]>(ctx, store, people))[position]?.isHeldOutside) {
      const message = `A hold keeps request ${id} from erasing "${identifier.canonical}" in your other systems.`;
      throw conflict("erasure_waits", message, {
        next: `Readmit them when it has completed, or cancel it first: forgetgate cancel ${id}`,
      });
    }
  }
}
