import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Client } from "../lib/index.ts";

export interface OutsideStore {
  readonly mark: string;
  /** It waits for a deferred destination, and has kept its identifiers. */
  readonly waiting: string;
  readonly ticket: string;
  readonly statement: string;
  readonly erasure: string;
}

/** A store with a mark, a restore's statement, what a Forget left to rebuild, and a call that is not acknowledged. */
export async function writeOutsideStore(client: Client): Promise<OutsideStore> {
  const store = client.store("outside");
  const notes = await store.saveMany(
    ["user-1", "user-2"].map((who) => ({ id: `note/${who}`, content: who, about: [who] })),
  );
  await store.save("summary", "Of both", { dependencies: notes });
  const { mark } = await store.recordCopy();
  const erasure = await store.forget({ subject: "user-1" }, { approve: true });
  const { mark: through = "" } = await store.admit({ purpose: "restore", mark });
  const { jws } = await store.recordRestore({ since: mark, through, removed: 1 });

  let ticket = "";
  const server = createServer(async (request, response) => {
    ticket = ((await json(request)) as { data: { ticket: string } }).data.ticket;
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await store.addDestination("slow", url, { deferred: true, identifiers: true });
  const waiting = await store.forget({ subject: "stranger" }, { approve: true });
  server.close();
  return { mark, waiting: waiting.id, ticket, statement: jws, erasure: erasure.id };
}
