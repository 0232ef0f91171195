import { randomBytes } from "node:crypto";
import { CreateKeyCommand, KMSClient } from "@aws-sdk/client-kms";
import { CreateSecretCommand, DeleteSecretCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type AwsKeysOptions, awsKeys } from "../../lib/adapters/aws/aws-keys.ts";
import { clientConfig } from "../../lib/adapters/aws/clients.ts";
import { type Emulator, startMoto } from "../../scripts/emulators.ts";
import { keysContract } from "../adapters/ports/keys-contract.ts";

let moto: Emulator;
let options: Required<AwsKeysOptions>;

const createSecret = (Name: string, SecretString = randomBytes(32).toString("hex")) =>
  options.secrets.send(new CreateSecretCommand({ Name, SecretString }));

beforeAll(async () => {
  moto = await startMoto();
  const { env, region, credentials } = moto;
  const kms = new KMSClient({ ...clientConfig("KMS", { env }), region, credentials });
  const secrets = new SecretsManagerClient({ ...clientConfig("SECRETS_MANAGER", { env }), region, credentials });
  const signing = await kms.send(new CreateKeyCommand({ KeySpec: "ECC_NIST_P256", KeyUsage: "SIGN_VERIFY" }));
  const wrapping = await kms.send(new CreateKeyCommand({}));
  const [signingKeyId, wrappingKeyId] = [`${signing.KeyMetadata?.Arn}`, `${wrapping.KeyMetadata?.Arn}`];
  options = { kms, secrets, signingKeyId, wrappingKeyId, handleSecretId: "handle" };
  await createSecret("handle");
});
afterAll(() => moto.stop());

describe("awsKeys on moto", () => {
  keysContract(() => awsKeys(options));

  it("refuses while the secret is absent, and recovers when it is back", async () => {
    const keys = awsKeys({ ...options, handleSecretId: "late" });
    await expect(keys.handleKey()).rejects.toMatchObject({ code: "key_missing" });
    await createSecret("late");
    expect(await keys.handleKey()).toHaveLength(64);
  });

  it("refuses a secret that is too short, or scheduled for deletion", async () => {
    await Promise.all([createSecret("short", "abc"), createSecret("deleted")]);
    await options.secrets.send(new DeleteSecretCommand({ SecretId: "deleted" }));
    for (const handleSecretId of ["short", "deleted"]) {
      await expect(awsKeys({ ...options, handleSecretId }).handleKey()).rejects.toMatchObject({ code: "key_missing" });
    }
  });
});
