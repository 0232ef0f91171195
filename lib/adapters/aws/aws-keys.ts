import { createPublicKey, hash } from "node:crypto";
import { DecryptCommand, EncryptCommand, GetPublicKeyCommand, KMSClient, SignCommand } from "@aws-sdk/client-kms";
import { GetSecretValueCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { publicJwk } from "../../kernel/common/public-jwk.ts";
import { failed, invalid, refused } from "../../kernel/errors/errors.ts";
import type { Keys } from "../../kernel/ports/context.ts";
import { clientConfig } from "./clients.ts";
import { isNamed } from "./service-errors.ts";

export interface AwsKeysOptions {
  /** A Secrets Manager secret whose string, of 32 characters or more, is the handle key. It must never rotate. */
  readonly handleSecretId: string;
  /** A KMS key of the spec ECC_NIST_P256. */
  readonly signingKeyId: string;
  /** A symmetric KMS key. */
  readonly wrappingKeyId: string;
  readonly kms?: KMSClient;
  readonly secrets?: SecretsManagerClient;
}

const SCALAR_BYTES = 32;
const HANDLE_KEY_BYTES = 32;

export function awsKeys(options: AwsKeysOptions): Keys {
  const { kms = new KMSClient(clientConfig("KMS")) } = options;
  const { secrets = new SecretsManagerClient(clientConfig("SECRETS_MANAGER")) } = options;
  return {
    handleKey: remember(() => readHandleKey(secrets, options.handleSecretId)),

    publicKey: remember(async () => {
      const { PublicKey } = await kms.send(new GetPublicKeyCommand({ KeyId: options.signingKeyId }));
      return publicJwk(createPublicKey({ key: bytesOf(PublicKey), format: "der", type: "spki" }));
    }),

    async sign(message) {
      // KMS takes 4,096 bytes at most, so it gets the digest.
      const { Signature } = await kms.send(
        new SignCommand({
          KeyId: options.signingKeyId,
          Message: hash("sha256", message, "buffer"),
          MessageType: "DIGEST",
          SigningAlgorithm: "ECDSA_SHA_256",
        }),
      );
      return derToJws(bytesOf(Signature));
    },

    async wrap(dataKey) {
      const answer = await kms.send(new EncryptCommand({ KeyId: options.wrappingKeyId, Plaintext: dataKey }));
      return bytesOf(answer.CiphertextBlob);
    },

    async unwrap(wrapped) {
      try {
        const answer = await kms.send(new DecryptCommand({ KeyId: options.wrappingKeyId, CiphertextBlob: wrapped }));
        return bytesOf(answer.Plaintext);
      } catch (cause) {
        if (!isNamed(cause, "InvalidCiphertextException", "IncorrectKeyException")) throw cause;
        throw invalid("bad_wrapped_key", "The data key is damaged, or was wrapped under another key.", { cause });
      }
    },
  };
}

/** An ECDSA signature is the DER sequence of two integers, each as short as it can be. JWS wants them padded. */
export function derToJws(der: Buffer): Buffer {
  const endOfR = 4 + der.readUInt8(3);
  const scalars = [der.subarray(4, endOfR), der.subarray(endOfR + 2)];
  return Buffer.concat(
    scalars.map((scalar) => Buffer.concat([Buffer.alloc(SCALAR_BYTES), scalar]).subarray(-SCALAR_BYTES)),
  );
}

async function readHandleKey(secrets: SecretsManagerClient, secretId: string): Promise<Buffer> {
  const next = `aws secretsmanager restore-secret --secret-id ${secretId}`;
  const answer = await secrets.send(new GetSecretValueCommand({ SecretId: secretId })).catch((cause: unknown) => {
    // The second is the answer for a secret that is scheduled for deletion.
    if (!isNamed(cause, "ResourceNotFoundException", "InvalidRequestException")) throw cause;
    throw refused("key_missing", "The secret that holds the handle key is gone.", { cause, next });
  });
  const key = Buffer.from(answer.SecretString ?? "");
  if (key.length < HANDLE_KEY_BYTES) {
    throw refused("key_missing", `The handle key's secret must be a string of ${HANDLE_KEY_BYTES} bytes or more.`);
  }
  return key;
}

function bytesOf(field: Uint8Array | undefined): Buffer {
  if (!field) throw failed("bad_body", "KMS answered without a result.");
  return Buffer.from(field);
}

/** Callers share one load, and a failed one is tried again. */
function remember<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}
