import { Receiver } from "../../world/receiver.ts";
import type { Operation, Story } from "../story.ts";

/** Longer than any pause between two tries. */
const RETRY_MILLISECONDS = 62 * 60_000;

const areDown = ({ model }: Story) => model.destinations.filter(({ receiver }) => receiver.isDown);

export const destinations: Record<string, Operation> = {
  addDestination: {
    weight: 2,
    when: ({ model }) => model.destinations.length < 2,
    async run({ model, store, world }) {
      const name = `index-${model.destinations.length}`;
      const [url, receiver] = [`https://${name}.invalid/`, new Receiver()];
      world.receivers.set(url, receiver);
      await store.addDestination(name, url);
      model.destinations.push({ name, url, moment: model.moment(), receiver });
    },
  },

  stopDestination: {
    weight: 1,
    when: ({ model }) => model.destinations.length > 0,
    async run(story) {
      story.pick(story.model.destinations).receiver.isDown = true;
    },
  },

  startDestinations: {
    weight: 1,
    when: (story) => areDown(story).length > 0,
    run(story) {
      for (const { receiver } of areDown(story)) receiver.isDown = false;
      return story.tickAfter(RETRY_MILLISECONDS);
    },
  },
};
