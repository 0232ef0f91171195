import { randomUUID } from "node:crypto";
import type { BrowserContextOptions } from "playwright-core";
import { inject } from "vitest";
import { connect } from "../../../lib/index.ts";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { suiteServer } from "../../support/clients.ts";
import { suiteBrowser } from "./browser.ts";

/** A server and a browser for the enclosing suite. Each call of the result gives a new store. */
export function suiteConsole() {
  const server = suiteServer(() => ({ consoleDirectory: inject("consoleDirectory") }));
  const open = suiteBrowser();
  return async () => {
    const { url, runtime, ownerToken } = server();
    const store = (await connect(url, { token: ownerToken })).store(`store-${randomUUID().slice(0, 8)}`);
    /** Opens one of the store's pages as someone who has just these roles. */
    const openAs = async (roles: string[], path: string, options?: BrowserContextOptions) => {
      const grants = roles.map((role) => `${store.name}:${role}`);
      const token = await issueLocalToken(runtime.ctx, { subject: roles.join(), grants, seconds: 3600 });
      return open(`${url}/stores/${store.name}/${path}#token=${token}`, options);
    };
    return { url, dir: runtime.dir, ctx: runtime.ctx, store, open, openAs };
  };
}
