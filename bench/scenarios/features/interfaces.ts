import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Locator } from "playwright-core";
import type { Client } from "../../../lib/index.ts";
import { builtPackage, CLI, cli, type Home, STORE, withClient } from "../../rig.ts";
import type { Feature } from "./area.ts";

/** One use of a feature, which may write to `path`. Nothing, if the interface does not offer the feature. */
export type Driver = (feature: Feature) => ((path: string) => Promise<unknown>) | undefined;

export interface Setting {
  readonly home: Home;
  readonly browser?: Browser | undefined;
}

type Interface = (setting: Setting, measure: (driver: Driver) => Promise<void>) => Promise<void>;

function checked(feature: Feature, result: unknown): void {
  if (feature.isRight?.(result) === false) throw new Error(`${feature.label}: the result is wrong.`);
}

function calling(client: Client): Driver {
  const store = client.store(STORE);
  return (feature) => feature.call && (async (path) => checked(feature, await feature.call?.({ client, store, path })));
}

async function firstJson(stream: Readable): Promise<{ url: string; signIn: string }> {
  let text = "";
  for await (const chunk of stream) {
    text += chunk;
    if (text.trimEnd().endsWith("}")) break;
  }
  return JSON.parse(text);
}

async function served<T>(home: Home, work: (url: string, token: string) => Promise<T>): Promise<T> {
  const server = spawn(process.execPath, [CLI, "serve", "--port", "0", "--json"], {
    env: { ...process.env, ...home.env },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  try {
    const { url, signIn } = await firstJson(server.stdout);
    return await work(url, new URL(signIn).hash.slice("#token=".length));
  } finally {
    server.kill();
    await exited;
  }
}

/** Playwright's own wait looks only twice a second. */
async function appearing(sign: Locator): Promise<void> {
  for (const deadline = Date.now() + 60_000; !(await sign.isVisible()); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`${sign} did not appear.`);
  }
}

/** A client that opens the folder, and one that calls a server in another process. */
export const CLIENTS: Record<"client" | "http", <T>(home: Home, work: (client: Client) => Promise<T>) => Promise<T>> = {
  client: withClient,
  http: (home, work) => served(home, async (url, token) => work(await (await builtPackage()).connect(url, { token }))),
};

export const INTERFACES: Record<string, Interface> = {
  client: ({ home }, measure) => CLIENTS.client(home, (client) => measure(calling(client))),
  http: ({ home }, measure) => CLIENTS.http(home, (client) => measure(calling(client))),
  cli: ({ home }, measure) =>
    measure(
      (feature) =>
        feature.command &&
        (async (path) => checked(feature, JSON.parse(await cli(home, ...(feature.command?.(path) ?? []), "--json")))),
    ),
  console: ({ home, browser }, measure) =>
    served(home, async (url, token) => {
      if (!browser) return;
      const tab = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      await tab.goto(`${url}/#token=${token}`);
      await measure(
        ({ page }) => page && (() => tab.goto(`${url}/stores/${STORE}/${page[0]}`).then(() => appearing(page[1](tab)))),
      );
      await tab.close();
    }),
};
