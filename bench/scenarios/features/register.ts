import { collect } from "../../../lib/client/calls/pages.ts";
import type { Decided, StoreClient } from "../../../lib/index.ts";
import { at } from "../../../lib/kernel/common/collections.ts";
import { STORE } from "../../rig.ts";
import { type Area, feature, hasLength, table } from "./area.ts";
import { address, repeat, saveNotes } from "./samples.ts";

const file = (store: StoreClient, person: number): ReturnType<StoreClient["forget"]> =>
  store.forget({ subject: address(person) }, { ticket: `DSR-${person}`, reason: "Synthetic" });

export const register: Area = {
  of: "open requests, in a store of 10,000 revisions",
  sizes: [20, 200],
  async prepare({ store }, size) {
    await saveNotes(store, 10_000, (index) => index % 500);
    await store.cleanup();
    const requests = await repeat(size, (person) => file(store, person));
    const isComplete = (item: Decided): boolean => "request" in item && item.request.status === "complete";
    return [
      feature({
        label: "List the register",
        job: 10,
        call: ({ store }) => collect(store.register()),
        command: () => ["register", "list", STORE],
        isRight: hasLength(size),
        page: ["requests", table("Register")],
      }),
      feature({
        label: "Export it as CSV",
        job: 10,
        call: async ({ store }) => ({ csv: await store.exportRegister() }),
        command: () => ["register", "export", STORE],
        isRight: ({ csv }) => csv.trim().split("\n").length === size + 1,
      }),
      feature({
        label: "Find one by its ticket",
        job: 1,
        call: ({ store }) => collect(store.register({ ticket: "DSR-7" })),
        command: () => ["register", "list", STORE, "--ticket", "DSR-7"],
        isRight: hasLength(1),
      }),
      feature({ label: "Activity", job: 10, page: ["activity", table("Activity")] }),
      feature({
        label: "Approve all, until complete",
        job: 10,
        once: true,
        async call({ store }): Promise<Decided[]> {
          const decided: Decided[] = [];
          for (const { id } of await store.approveMany(requests))
            decided.push({ id, request: await store.waitFor(id) });
          return decided;
        },
        command: () => ["register", "approve", STORE, "--awaiting", "--yes"],
        isRight: (decided) => decided.filter(isComplete).length === size,
      }),
      feature({
        label: "One receipt",
        job: 1,
        call: async ({ store }) => at(await store.receipts(at(requests, 7)), 0),
        command: () => ["receipt", at(requests, 7).id],
        isRight: ({ receipt }) => receipt.outcome === "complete",
      }),
      feature({
        label: "File as many again",
        job: 10,
        once: true,
        call: ({ store }) => repeat(size, (person) => file(store, size + person)),
        isRight: (filed) => filed.every(({ status }) => status === "awaiting"),
      }),
    ];
  },
};
