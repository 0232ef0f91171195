import { checkRegister } from "../checks/requests.ts";
import type { Operation } from "../story.ts";

export const outages: Record<string, Operation> = {
  /** New processes have new clocks, up to a minute fast or slow. */
  restart: {
    weight: 2,
    run: async ({ world }) => world.restart(),
  },

  loseTables: {
    weight: 1,
    async run(story) {
      const { model, store, world } = story;
      world.storage.journal.restore([]);
      world.storage.work.restore([]);
      world.restart();
      // A URL may hold a secret, so only the table has it, and an operator gives it again.
      for (const { name, url } of model.destinations) await store.addDestination(name, url);
      await story.tickAfter(0);
      await checkRegister(story);
    },
  },
};
