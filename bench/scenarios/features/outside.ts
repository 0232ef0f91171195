import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { collect } from "../../../lib/client/calls/pages.ts";
import type { StoreClient } from "../../../lib/index.ts";
import { builtPackage, STORE } from "../../rig.ts";
import { type Area, feature, hasLength, table } from "./area.ts";
import { address, repeat, saveNotes } from "./samples.ts";

/** Erases a person with a destination listening on loopback, and gives the number of keys that it was sent. */
async function purgedKeys(store: StoreClient, subject: string): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    const { secret } = await store.addDestination(
      "index",
      `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    );
    let purged = 0;
    const { purgeReceiver } = await builtPackage();
    server.on("request", purgeReceiver({ secret, onPurge: ({ keys }) => (purged += keys.length) }).listener);
    await store.forget({ subject }, { approve: true });
    return purged;
  } finally {
    server.close();
  }
}

export const outside: Area = {
  of: "outside copies, and ten times as many revisions",
  sizes: [300, 3000],
  async prepare({ store }, size) {
    await saveNotes(store, 10 * size, () => 0);
    await saveNotes(store, 1, () => 1, "other");
    await store.cleanup();
    await repeat(size, () => store.recordCopy());
    return [
      feature({
        label: "List the copies",
        job: 10,
        call: ({ store }) => collect(store.copies()),
        command: () => ["copies", "list", STORE],
        isRight: hasLength(size),
        page: ["outside", table("Copies")],
      }),
      feature({
        label: "A small preview, which counts them",
        job: 1,
        call: ({ store }) => store.preview({ subject: address(1) }),
        command: () => ["preview", STORE, "--subject", address(1)],
        isRight: ({ outside }) => outside.copies.count === size,
      }),
      feature({
        label: "Erase, and tell a destination",
        job: 10,
        once: true,
        call: ({ store }) => purgedKeys(store, address(0)),
        isRight: (purged) => purged === 10 * size + 1,
      }),
    ];
  },
};
