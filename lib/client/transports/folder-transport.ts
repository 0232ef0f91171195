import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { type LocalOptions, type LocalRuntime, openLocalOrFindServer } from "../../adapters/local/runtime.ts";
import type { ServerAddress } from "../../adapters/local/serve-address.ts";
import { type Caller, FOLDER_OWNER } from "../../kernel/access/roles.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { fetchTransport } from "./fetch-transport.ts";
import { callInProcess, watchedInProcess } from "./process-transport.ts";
import { currentToken, type TokenSource } from "./token-source.ts";
import type { Call, Transport } from "./transport.ts";

interface Shared {
  readonly opening: Promise<LocalRuntime | ServerAddress>;
  users: number;
}

/** Clients in one process share a folder, since the second would otherwise wait for the first for ever. */
const openFolders = new Map<string, Shared>();

async function callerOf(ctx: Context, token: TokenSource | undefined): Promise<Caller> {
  if (token === undefined) return FOLDER_OWNER;
  const { localTokenVerifier } = await import("../../kernel/access/local-tokens.ts");
  return localTokenVerifier(ctx)((await currentToken(token)) ?? "");
}

function ownedTransport(ctx: Context, token: TokenSource | undefined, release: () => Promise<void>): Transport {
  const direct = callInProcess(ctx, () => callerOf(ctx, token));
  const running = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;
  const call: Call = async (name, input, options) => {
    if (closing) throw failed("client_closed", "This client has been closed.");
    const result = direct(name, input, options);
    running.add(result);
    return result.finally(() => running.delete(result));
  };
  const close = (): Promise<void> => {
    closing ??= Promise.allSettled(running).then(release);
    return closing;
  };
  return { call: watchedInProcess(call), close };
}

/** Uses the folder's server if it has one, and otherwise runs the product in this process. */
export async function folderTransport(
  dir: string,
  token: TokenSource | undefined,
  options: LocalOptions,
): Promise<Transport> {
  const path = await realpath(dir).catch(() => resolve(dir));
  const shared = openFolders.get(path) ?? { opening: openLocalOrFindServer(path, options), users: 0 };
  openFolders.set(path, shared);
  shared.users++;
  const opened = await shared.opening.catch((error: unknown) => {
    openFolders.delete(path);
    throw error;
  });
  if ("url" in opened) {
    openFolders.delete(path);
    return fetchTransport(opened.url, { token: token ?? opened.secret });
  }
  return ownedTransport(opened.ctx, token, async () => {
    if (--shared.users > 0) return;
    openFolders.delete(path);
    await opened.close();
  });
}
