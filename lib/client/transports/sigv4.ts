import { Sha256 } from "@aws-crypto/sha256-js";
import { SignatureV4 } from "@smithy/signature-v4";
import { invalid, unauthenticated } from "../../kernel/errors/errors.ts";
import type { RequestSigner } from "./fetch-transport.ts";
import { isStream } from "./http.ts";

interface AwsCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}

export interface IamOptions {
  /** Default: the region in an `execute-api` host name, or else `AWS_REGION`. */
  readonly region?: string;
  /** Default: the AWS SDK's usual chain. */
  readonly credentials?: AwsCredentials | (() => Promise<AwsCredentials>);
}

export async function sigV4Signer(baseUrl: URL, options: IamOptions): Promise<RequestSigner> {
  const region = options.region ?? /\.execute-api\.([^.]+)\./.exec(baseUrl.hostname)?.[1] ?? process.env.AWS_REGION;
  if (!region) throw invalid("region_missing", "Signing needs the API's region. Set AWS_REGION.");
  // A bundle may leave the SDK out. A static import would then be needed at its start, even by a caller with a token.
  const credentials = options.credentials ?? (await import("@aws-sdk/credential-provider-node")).defaultProvider();
  const signer = new SignatureV4({ service: "execute-api", region, credentials, sha256: Sha256, applyChecksum: false });

  return async (url, request) => {
    if (isStream(request.body)) {
      throw invalid("stream_not_signable", "A stream cannot be signed. On AWS, large payloads move by link.");
    }
    const { protocol, hostname, pathname: path, searchParams } = url;
    const headers = { ...request.headers, host: url.host };
    const signed = await signer
      .sign({ ...request, protocol, hostname, path, query: Object.fromEntries(searchParams), headers })
      .catch((cause: Error) => {
        throw unauthenticated("credentials_missing", `The call could not be signed: ${cause.message}`, { cause });
      });
    return { ...request, headers: signed.headers };
  };
}
