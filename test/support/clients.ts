import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe } from "vitest";
import { type LocalServer, type ServeOptions, serve } from "../../lib/adapters/local/serve.ts";
import { type Client, connect, type StoreClient } from "../../lib/index.ts";

/** A folder that is removed after the enclosing suite. Hooks run in reverse, so call this before what uses it. */
export function suiteFolder(): () => string {
  let dir: string;
  beforeAll(async () => {
    dir = await mkdtemp(join(tmpdir(), "forgetgate-test-"));
  });
  afterAll(() => rm(dir, { recursive: true, force: true }));
  return () => dir;
}

/** A server on loopback, over a fresh folder, for the enclosing suite. */
export function suiteServer(options: () => ServeOptions = () => ({})): () => LocalServer {
  const folder = suiteFolder();
  let server: LocalServer;
  beforeAll(async () => {
    server = await serve(folder(), options());
  });
  afterAll(() => server.close());
  return () => server;
}

export interface ClientSuite {
  client(): Client;
  /** A store that does not exist yet. */
  newStore(): StoreClient;
}

/** Defines the tests twice: for a client on a folder, and for one over HTTP with an owner's token. */
export function describeClients(title: string, define: (suite: ClientSuite) => void): void {
  describe.each(["on a folder", "over HTTP"])(`${title} %s`, (kind) => {
    const place = kind === "on a folder" ? suiteFolder() : suiteServer();
    let client: Client;
    beforeAll(async () => {
      const target = place();
      client = await (typeof target === "string" ? connect(target) : connect(target.url, { token: target.ownerToken }));
    });
    afterAll(() => client.close());
    define({ client: () => client, newStore: () => client.store(randomUUID()) });
  });
}
