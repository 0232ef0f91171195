import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { purgeReceiver } from "../../../lib/client/purge-receiver.ts";
import type { Purge } from "../../../lib/features/outside/purge-event.ts";

/** A server on loopback that lasts as long as the test. */
export async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address() as AddressInfo;
  return { server, port, url: `http://127.0.0.1:${port}` };
}

/** Registers a real receiver through `add`. While `fault` is set, that answers in its place. */
export async function destination(
  add: (url: string) => Promise<{ secret?: string }>,
  onPurge?: (purge: Purge) => unknown,
) {
  const state = {
    purges: [] as Purge[],
    calls: [] as string[],
    fault: undefined as RequestListener | undefined,
    people: () => state.purges.flatMap(({ people }) => people),
    keys: () => state.purges.flatMap(({ keys }) => keys).sort(),
  };
  const { url } = await listen((request, response) => {
    state.calls.push(String(request.headers["webhook-id"]));
    (state.fault ?? receiver.listener)(request, response);
  });
  const { secret } = await add(`${url}/hook?token=CANARY`);
  const receiver = purgeReceiver({
    secret,
    onPurge: (purge) => {
      state.purges.push(purge);
      return onPurge?.(purge);
    },
  });
  return Object.assign(state, { url, secret, listener: receiver.listener });
}

export const answering =
  (status: number, headers = {}): RequestListener =>
  (_request, response) =>
    response.writeHead(status, headers).end();
