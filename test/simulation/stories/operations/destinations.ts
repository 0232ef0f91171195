import { Receiver } from "../../world/receiver.ts";
import type { Operation, Story } from "../story.ts";

/** Longer than any pause between two tries. */
const RETRY_MILLISECONDS = 62 * 60_000;

const areDown = ({ model }: Story) => model.destinations.filter(({ receiver }) => receiver.isDown);

const areAwaited = ({ model }: Story) => model.destinations.filter(({ receiver }) => receiver.taken.size > 0);

export const destinations: Record<string, Operation> = {
  addDestination: {
    weight: 2,
    when: ({ model }) => model.destinations.length < 2,
    async run(story) {
      const { model, store, world } = story;
      const name = `index-${model.destinations.length}`;
      const [url, receiver] = [`https://${name}.invalid/`, new Receiver()];
      world.receivers.set(url, receiver);
      await store.addDestination(name, url, { deferred: story.oneIn(3), identifiers: story.oneIn(2) });
      model.destinations.push({ name, url, moment: model.moment(), receiver });
    },
  },

  acknowledge: {
    weight: 3,
    runsDespite: "loss",
    when: (story) => areAwaited(story).length > 0,
    run(story) {
      const { receiver } = story.pick(areAwaited(story));
      const ticket = story.pick([...receiver.taken.keys()]);
      receiver.carryOut(ticket);
      return story.store.acknowledgePurge({ ticket }, { count: 1 });
    },
  },

  loseCalls: {
    weight: 1,
    when: (story) => areAwaited(story).some(({ receiver }) => !receiver.isDown),
    async run(story) {
      const { name, receiver } = story.pick(areAwaited(story).filter(({ receiver }) => !receiver.isDown));
      receiver.lose();
      await story.store.resendPurges(name);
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
