import { collect } from "../../../lib/client/calls/pages.ts";
import { at } from "../../../lib/kernel/common/collections.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { STORE } from "../../rig.ts";
import { type Area, feature, hasLength } from "./area.ts";
import { recordMessages } from "./evidence.ts";
import { saveNotes } from "./samples.ts";

export const retention: Area = {
  of: "due messages, and 50 times as many due revisions",
  sizes: [100, 1000],
  ageMilliseconds: 3 * DAY,
  async prepare({ store }, size) {
    await recordMessages(store, size);
    await saveNotes(store, 50 * size);
    await store.cleanup();
    return [
      feature({
        label: "List the messages",
        job: 10,
        call: ({ store }) => collect(store.messages.list()),
        command: () => ["message", "list", STORE],
        isRight: hasLength(size),
      }),
      feature({
        label: "Record 20 more",
        job: 1,
        once: true,
        call: ({ store }) => recordMessages(store, 20),
        isRight: hasLength(20),
      }),
      feature({
        label: "Set their periods",
        job: 10,
        once: true,
        call: ({ store }) =>
          store.setRetention({ messages: "1d", prefixes: [{ prefix: "note/", period: "1d" }] }, { confirm: true }),
        command: () => ["retention", "set", STORE, "--messages", "1d", "--prefix", "note/=1d", "--yes"],
      }),
      feature({
        label: "Show what is due",
        job: 10,
        call: ({ store }) => store.upcoming({ days: 0 }),
        command: () => ["retention", "upcoming", STORE, "--days", "0"],
        isRight: ({ messages, artifacts }) => messages === size && artifacts === 50 * size,
      }),
      feature({
        label: "Sweep, until complete",
        job: 10,
        once: true,
        async call({ store }) {
          const { requests } = await store.sweep();
          return [{ requests: [await store.waitFor(at(requests, 0))] }];
        },
        command: () => ["sweep", STORE],
        isRight: ([swept]) => swept?.requests[0]?.results[0]?.evidence?.redacts === size,
      }),
    ];
  },
};
