import type { LocalOptions } from "../adapters/local/runtime.ts";
import { invalid } from "../kernel/errors/errors.ts";
import { type Client, createClient } from "./client.ts";
import { fetchTransport } from "./transports/fetch-transport.ts";
import { parseBaseUrl } from "./transports/http.ts";
import type { IamOptions } from "./transports/sigv4.ts";
import type { TokenSource } from "./transports/token-source.ts";
import type { Transport } from "./transports/transport.ts";

/** The local options count only when this process opens the folder. */
export interface ConnectOptions extends Pick<LocalOptions, "onWait" | "clock" | "tuning" | "log"> {
  /** A bearer token. For a URL the default is `FORGETGATE_TOKEN`. On a folder it limits the client to its roles. */
  readonly token?: TokenSource;
  /** Signs calls with AWS credentials in place of a token. */
  readonly iam?: boolean | IamOptions;
}

const HAS_SCHEME = /^[a-z][a-z\d+.-]+:\/\//i;

/** Each kind loads only its own code: a URL needs no storage engine, and a token no AWS signer. */
async function transportFor(target: string, { token, iam, ...local }: ConnectOptions): Promise<Transport> {
  if (!target) throw invalid("target_missing", "connect needs a URL or the path of a data folder.");
  if (iam && token) throw invalid("two_credentials", "Give a token or IAM, not both.");
  if (!HAS_SCHEME.test(target)) {
    if (iam) throw invalid("iam_needs_url", "IAM needs the URL of a deployment.");
    return (await import("./transports/folder-transport.ts")).folderTransport(target, token, {
      ...local,
      transient: true,
    });
  }
  if (!iam) return fetchTransport(target, { token: token ?? process.env.FORGETGATE_TOKEN });
  const { sigV4Signer } = await import("./transports/sigv4.ts");
  return fetchTransport(target, { sign: sigV4Signer(parseBaseUrl(target), iam === true ? {} : iam) });
}

/** Connects to a deployment or a server by URL, or to a local data folder by path. */
export async function connect(urlOrFolder: string, options: ConnectOptions = {}): Promise<Client> {
  return createClient(await transportFor(urlOrFolder, options));
}
