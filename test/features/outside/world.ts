import { deletingWorld } from "../../support/deleting.ts";
import { destination } from "./destination.ts";

export { collect as all } from "../../../lib/client/calls/pages.ts";

/** A client, a clock that can jump, and real receivers. */
export async function outsideWorld() {
  const world = await deletingWorld();
  const { store } = world;
  return {
    ...world,
    add: (name: string, options = {}, onPurge?) =>
      destination((url) => store.addDestination(name, url, options), onPurge),
    erase: (...subjects) => store.forget({ subjects }, { approve: true }),
    receiptOf: async (request) => (await store.receipts(request)).at(-1).receipt,
  };
}
