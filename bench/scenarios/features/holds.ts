import { writeFileSync } from "node:fs";
import { collect } from "../../../lib/client/calls/pages.ts";
import { at } from "../../../lib/kernel/common/collections.ts";
import { builtPackage, STORE } from "../../rig.ts";
import { type Area, feature, hasLength, table } from "./area.ts";
import { address, saveNotes, upTo } from "./samples.ts";

export const holds: Area = {
  of: "holds, and so journal entries",
  sizes: [100, 1000],
  async prepare({ client, store, path: journal }, size) {
    await saveNotes(store, 5000, (index) => index % 1250);
    const { jws } = at(await store.receipts(await store.cleanup()), 0);
    for (const person of upTo(size)) await store.hold({ subject: address(person) });
    const [keys, lines] = [await client.publicKeys(), await collect(store.exportJournal())];
    writeFileSync(journal, lines.join("\n"));
    writeFileSync(`${journal}.jws`, jws);
    const { verifyJournal, verifyReceipt } = await builtPackage();
    return [
      feature({
        label: "List the holds",
        job: 10,
        call: ({ store }) => store.holds(),
        command: () => ["hold", "list", STORE],
        isRight: hasLength(size),
        page: ["holds", table("Holds")],
      }),
      feature({
        label: "Preview a held person",
        job: 1,
        call: ({ store }) => store.preview({ subject: address(7) }),
        command: () => ["preview", STORE, "--subject", address(7)],
        isRight: ({ counts }) => counts.held === 5,
      }),
      feature({
        label: "Export and verify the journal",
        job: 10,
        call: async ({ store }) => ({
          journal: await verifyJournal(store.exportJournal(), keys, await verifyReceipt(jws, keys)),
        }),
        isRight: ({ journal }) => journal.head.seq === lines.length - 1,
        page: ["journal", table("Journal")],
      }),
      feature<{ valid: boolean }>({
        label: "Verify a receipt by an exported journal",
        job: 10,
        command: () => ["receipt", "verify", `${journal}.jws`, "--journal", journal],
        isRight: ({ valid }) => valid,
      }),
      feature({
        label: "Place one more",
        job: 1,
        once: true,
        call: ({ store }) => store.hold({ subject: address(size) }),
        command: () => ["hold", "place", STORE, "--subject", address(size)],
        isRight: ({ scope }) => scope === "subject",
      }),
    ];
  },
};
