import { collect } from "../../../lib/client/calls/pages.ts";
import type { Decision, StoreClient } from "../../../lib/index.ts";
import { at } from "../../../lib/kernel/common/collections.ts";
import { STORE } from "../../rig.ts";
import { type Area, feature, hasLength } from "./area.ts";
import { repeat, saveNotes } from "./samples.ts";

const TERMS = { actor: "bench", reason: "Synthetic", purpose: "bench" };

async function lengthen(store: StoreClient, head: Decision, by: number): Promise<Decision> {
  let last = head;
  while (last.sequence < head.sequence + by) {
    const { stream, selection, id, sequence } = last;
    last = await store.accept(stream, { ...TERMS, selection, expected: id, key: String(sequence) });
  }
  return last;
}

export const streams: Area = {
  of: "streams, and decisions in a long one",
  sizes: [150, 1500],
  async prepare({ store }, size) {
    const { id: selection } = await store.select(await saveNotes(store, 10));
    const first = { ...TERMS, selection, expected: null, key: "first" };
    const heads = await repeat(size, (index) => store.accept(`review/${index}`, first));
    await store.cleanup();
    const head = await lengthen(store, at(heads, 0), size - 1);
    return [
      feature({
        label: "List the streams",
        job: 10,
        call: ({ store }) => collect(store.streams()),
        command: () => ["streams", STORE],
        isRight: hasLength(size),
      }),
      feature({
        label: "History of the long one",
        job: 10,
        call: ({ store }) => store.history(head.stream),
        command: () => ["history", STORE, head.stream],
        isRight: hasLength(size),
      }),
      feature({
        label: "Recall its head",
        job: 1,
        call: ({ store }) => store.recall(head.stream, { purpose: TERMS.purpose, eligible: true }),
        command: () => ["recall", STORE, head.stream, "--purpose", TERMS.purpose, "--eligible"],
        isRight: (recalled) => recalled.status === "accepted" && recalled.artifacts.length === 10,
      }),
      feature({
        label: "Add 20 decisions to it",
        job: 1,
        once: true,
        call: ({ store }) => lengthen(store, head, 20),
        isRight: ({ sequence }) => sequence === size + 20,
      }),
    ];
  },
};
