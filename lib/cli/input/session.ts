import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Client, StoreClient } from "../../client/client.ts";
import { invalid, notFound } from "../../kernel/errors/errors.ts";
import { Terminal } from "../output/terminal.ts";

export interface GlobalOptions {
  readonly home: string;
  readonly url?: string;
  readonly token?: string;
  readonly iam?: boolean;
  readonly json?: boolean;
}

/** What a command works with: the terminal, and a client that is loaded and connected only if it is asked for. */
export class Session extends Terminal {
  readonly options: () => GlobalOptions;
  /** False for a command that only looks into a store, which must not leave a new data folder behind. */
  makesHome = true;
  #client: Promise<Client> | undefined;

  constructor(options: () => GlobalOptions) {
    super(() => options().json === true);
    this.options = options;
  }

  client(): Promise<Client> {
    this.#client ??= this.#connect();
    return this.#client;
  }

  async store(name: string): Promise<StoreClient> {
    return (await this.client()).store(name);
  }

  noteWaiting(): void {
    this.note(`Waiting for another process to finish with ${this.options().home}`);
  }

  async close(): Promise<void> {
    // A failure to connect has already been reported by the command that asked.
    const client = await this.#client?.catch(() => undefined);
    await client?.close();
  }

  async #connect(): Promise<Client> {
    const { home, url, token, iam } = this.options();
    if (url && !/^https?:\/\//i.test(url)) throw invalid("invalid_url", `The URL ${url} must start with https://.`);
    if (!url && !this.makesHome && !existsSync(home)) {
      throw notFound("unknown_store", `There is no data folder at ${resolve(home)}, and so no store.`, {
        next: "Name the folder with --home, or a deployment with --url.",
      });
    }
    const { connect } = await import("../../client/connect.ts");
    return connect(url || home, { token: token || undefined, iam, onWait: () => this.noteWaiting() });
  }
}
