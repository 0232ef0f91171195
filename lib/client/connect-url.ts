import { invalid } from "../kernel/errors/errors.ts";
import { type Client, createClient } from "./client.ts";
import { fetchTransport } from "./transports/fetch-transport.ts";
import { parseBaseUrl } from "./transports/http.ts";
import type { IamOptions } from "./transports/sigv4.ts";
import type { TokenSource } from "./transports/token-source.ts";
import type { WaitLimits } from "./transports/transport.ts";

export interface UrlOptions extends WaitLimits {
  /** A bearer token. For a URL the default is `FORGETGATE_TOKEN`. On a folder it limits the client to its roles. */
  readonly token?: TokenSource;
  /** Signs calls with AWS credentials in place of a token. */
  readonly iam?: boolean | IamOptions;
}

/** Any other target is the path of a folder. */
export function isUrl(target: string): boolean {
  return /^[a-z][a-z\d+.-]+:\/\//i.test(target);
}

export function assertOneCredential({ token, iam }: UrlOptions): void {
  if (iam && token) throw invalid("two_credentials", "Give a token or IAM, not both.");
}

/** Connects to a deployment or a server by URL. */
export async function connectToUrl(url: string, options: UrlOptions = {}): Promise<Client> {
  if (!url) throw invalid("target_missing", "connect needs a URL.");
  assertOneCredential(options);
  if (!isUrl(url)) {
    throw invalid("invalid_url", `${url} is not a URL, and "forgetgate/client" cannot open a data folder.`, {
      next: 'Give a URL that starts with https://, or import connect from "forgetgate".',
    });
  }
  const { token, iam } = options;
  if (!iam) return createClient(fetchTransport(url, { token: token ?? process.env.FORGETGATE_TOKEN }), options);
  // Only a caller who signs pays for loading the AWS SDK.
  const { sigV4Signer } = await import("./transports/sigv4.ts");
  const sign = await sigV4Signer(parseBaseUrl(url), iam === true ? {} : iam);
  return createClient(fetchTransport(url, { sign }), options);
}
