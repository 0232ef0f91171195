import type { LocalOptions } from "../adapters/local/runtime.ts";
import { invalid } from "../kernel/errors/errors.ts";
import { type Client, createClient } from "./client.ts";
import { assertOneCredential, connectToUrl, isUrl, type UrlOptions } from "./connect-url.ts";
import { unlessAborted } from "./transports/abort.ts";
import { checkLimits } from "./transports/wait-limits.ts";

/** The local options count only when this process opens the folder. */
export interface ConnectOptions extends UrlOptions, Pick<LocalOptions, "onWait" | "clock" | "tuning" | "log"> {}

/** Connects to a deployment or a server by URL, or to a local data folder by path. */
export async function connect(urlOrFolder: string, options: ConnectOptions = {}): Promise<Client> {
  if (!urlOrFolder) throw invalid("target_missing", "connect needs a URL or the path of a data folder.");
  if (isUrl(urlOrFolder)) return connectToUrl(urlOrFolder, options);
  assertOneCredential(options);
  checkLimits(options);
  const { token, iam, signal, timeout, retries, ...local } = options;
  if (iam) throw invalid("iam_needs_url", "IAM needs the URL of a deployment.");
  // Only a caller with a folder pays for loading the storage engine.
  const { folderTransport } = await import("./transports/folder-transport.ts");
  signal?.throwIfAborted();
  const opening = folderTransport(urlOrFolder, token, { ...local, transient: true });
  const transport = await unlessAborted(signal, () => opening).catch((error: unknown) => {
    // The folder may still be handed over after an abort.
    opening.then(({ close }) => close()).catch(() => {});
    throw error;
  });
  return createClient(transport, { signal, timeout, retries });
}
