import type { S3ClientConfig } from "@aws-sdk/client-s3";

/** As spelled in the `AWS_ENDPOINT_URL_<SERVICE>` variables. */
export type Service = "S3" | "DYNAMODB" | "SFN" | "KMS" | "SECRETS_MANAGER" | "LAMBDA" | "EVENTBRIDGE" | "IAM" | "SQS";

export interface ClientOptions {
  readonly env?: NodeJS.ProcessEnv;
  /** How long a connection may stay silent, before or during a body. */
  readonly idleMilliseconds?: number;
}

interface AgentOptions {
  readonly maxSockets: number;
}

export interface ClientConfig {
  readonly endpoint: string | undefined;
  readonly maxAttempts: number;
  readonly retryMode: "standard";
  readonly requestHandler: {
    readonly connectionTimeout: number;
    readonly socketTimeout: number;
    readonly httpAgent: AgentOptions;
    readonly httpsAgent: AgentOptions;
  };
}

const ignore = (): void => {};

const AGENT: AgentOptions = { maxSockets: 256 };

/**
 * Settings for any SDK client, as in `new SFNClient(clientConfig("SFN"))`. This module loads no SDK itself.
 * `cacheMiddleware` must stay off: concurrent calls would share a resolved endpoint, and reach the wrong bucket.
 */
export function clientConfig(service: Service, options: ClientOptions = {}): ClientConfig {
  const { env = process.env, idleMilliseconds = service === "S3" ? 60_000 : 15_000 } = options;
  // The notice is about later SDK releases, and this variable is the only switch for it.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  return {
    endpoint: env[`AWS_ENDPOINT_URL_${service}`] || env.AWS_ENDPOINT_URL || undefined,
    maxAttempts: 5,
    retryMode: "standard",
    // A limit on silence ends a stalled body, which `requestTimeout` misses, and lets a long transfer finish.
    requestHandler: {
      connectionTimeout: 10_000,
      socketTimeout: idleMilliseconds,
      httpAgent: AGENT,
      httpsAgent: AGENT,
    },
  };
}

export function s3ClientConfig(options: ClientOptions = {}): S3ClientConfig {
  const config = clientConfig("S3", options);
  return {
    ...config,
    forcePathStyle: config.endpoint !== undefined,
    // We send and check SHA-256 ourselves; the default adds a CRC32 pass that some S3 servers reject.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    // Without a logger, the SDK prints a line for each failed stream upload. The caller gets the error anyway.
    logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    // Waiting for "100 Continue" costs a new connection and a round trip for each large PUT.
    expectContinueHeader: false,
  };
}
