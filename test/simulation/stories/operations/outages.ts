import { checkRevisions } from "../checks/contents.ts";
import { checkRegister } from "../checks/requests.ts";
import type { Operation } from "../story.ts";

/** Listings notice a rollback within five minutes. */
const CATCH_UP_MILLISECONDS = 8 * 60_000;

export const outages: Record<string, Operation> = {
  /** New processes have new clocks, up to a minute fast or slow. */
  restart: {
    weight: 2,
    run: async ({ world }) => world.restart(),
  },

  /**
   * Someone copies old objects back into the pools. Nothing serves them, and the daily pass deletes them. It happens
   * once at most, so that its two days bring no deadline close.
   */
  putBack: {
    weight: 1.5,
    when: ({ hasPutBack, model }) => !hasPutBack && model.generation > 1,
    async run(story) {
      const { layout, storage, putBack } = story.world;
      story.hasPutBack = true;
      for (const bucket of ["content", "backups"] as const) {
        for (const [key, body] of layout.everStored[bucket]) {
          if (!storage[bucket].objects.has(key)) putBack.add(key);
          storage[bucket].objects.set(key, body);
        }
      }
      await checkRevisions(story);
      await story.runDailyPass();
      putBack.clear();
      layout.checkNoStrays();
    },
  },

  /** The tables are lost, or put back as they were at an earlier such time. */
  loseTables: {
    weight: 1.5,
    async run(story) {
      const { model, store, world } = story;
      const { journal, work } = world.storage;
      const [journalRows, workRows] = story.pick(story.earlierTables);
      story.earlierTables.push([journal.snapshot(), work.snapshot()]);
      journal.restore(journalRows);
      work.restore(workRows);
      model.hasLostTables = true;
      world.restart();
      // A URL may hold a secret, so only the table has it, and an operator gives it again.
      for (const { name, url } of model.destinations) await store.addDestination(name, url);
      await story.tickAfter(workRows.length > 0 ? CATCH_UP_MILLISECONDS : 0);
      await checkRegister(story);
    },
  },
};
