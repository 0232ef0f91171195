import { collect } from "../../../../lib/client/calls/pages.ts";
import { checkSays } from "../../violation.ts";
import type { Story } from "../story.ts";

/** Every generation has the event that began it, and an event says what its receipt says. */
export async function checkEvents({ model, store, world }: Story): Promise<void> {
  const events = await collect(store.events({ newGenerations: true }));
  world.count("compared: events");
  const generations = [...new Set(events.map(({ generation }) => generation))].reverse();
  checkSays(
    "the events",
    { generations },
    { generations: Array.from({ length: model.generation }, (_, at) => at + 1) },
  );
  const newest = events.find(({ hasReceipt, pass }) => hasReceipt && pass);
  if (!newest) return;
  const { receipt } = (await store.receipts(newest.request.id)).find(({ receipt }) => receipt.pass === newest.pass);
  const said = { by: newest.by, seq: newest.seq, revisions: newest.counts.revisions };
  const { requested, journal, removed } = receipt;
  checkSays("an event", said, { by: requested.by, seq: journal.commit.seq, revisions: removed.revisions });
}
