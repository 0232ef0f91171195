import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, randomBytes, sign } from "node:crypto";
import { z } from "zod";
import { decrypt, encrypt, NONCE_BYTES } from "../../kernel/common/aes-gcm.ts";
import { publicJwk } from "../../kernel/common/public-jwk.ts";
import { invalid, refused } from "../../kernel/errors/errors.ts";
import type { Keys } from "../../kernel/ports/context.ts";
import { FolderObjectStore } from "./folder-object-store.ts";

const KEY_FILE = "keys.json";
const KEY_BYTES = 32;
/** A wrapped key is this version byte, a nonce, a tag and the AES-256-GCM ciphertext. */
const WRAP_VERSION = Buffer.of(1);

const secret = z.string().regex(/^[0-9a-f]{64}$/);
const keyFile = z.object({ version: z.literal(1), handleKey: secret, wrappingKey: secret, signingKey: z.string() });

interface Secrets {
  readonly handleKey: Buffer;
  readonly wrappingKey: Buffer;
  readonly signingKey: KeyObject;
}

/** Writes new keys in one step, and never over existing ones. */
export async function createKeyFile(folder: string): Promise<void> {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const keys: z.infer<typeof keyFile> = {
    version: 1,
    handleKey: randomBytes(KEY_BYTES).toString("hex"),
    wrappingKey: randomBytes(KEY_BYTES).toString("hex"),
    signingKey: privateKey.export({ format: "pem", type: "pkcs8" }).toString(),
  };
  await new FolderObjectStore(folder).put(KEY_FILE, Buffer.from(JSON.stringify(keys)), { ifAbsent: true });
}

export async function hasKeyFile(folder: string): Promise<boolean> {
  return (await new FolderObjectStore(folder).get(KEY_FILE)) !== undefined;
}

export function fileKeys(folder: string): Keys {
  let loaded: Secrets | undefined;
  const secrets = async (): Promise<Secrets> => {
    loaded ??= await readSecrets(folder);
    return loaded;
  };
  return {
    handleKey: async () => (loaded ?? (await secrets())).handleKey,
    sign: async (message) => sign("sha256", message, { key: (await secrets()).signingKey, dsaEncoding: "ieee-p1363" }),
    publicKey: async () => publicJwk(createPublicKey((await secrets()).signingKey)),
    wrap: async (dataKey) => wrap((await secrets()).wrappingKey, dataKey),
    unwrap: async (wrapped) => unwrap((await secrets()).wrappingKey, wrapped),
  };
}

async function readSecrets(folder: string): Promise<Secrets> {
  const next = `Put your copy of ${KEY_FILE} back into ${folder}. New keys could not recognize what was forgotten.`;
  const bytes = await new FolderObjectStore(folder).get(KEY_FILE);
  if (!bytes) throw refused("key_missing", `The key file is missing from ${folder}.`, { next });
  try {
    const keys = keyFile.parse(JSON.parse(bytes.toString()));
    return {
      handleKey: Buffer.from(keys.handleKey, "hex"),
      wrappingKey: Buffer.from(keys.wrappingKey, "hex"),
      signingKey: createPrivateKey(keys.signingKey),
    };
  } catch {
    // The parser's error is left out because it can quote the keys.
    throw refused("key_missing", `The key file in ${folder} is damaged.`, { next });
  }
}

function wrap(key: Buffer, dataKey: Uint8Array): Buffer {
  return Buffer.concat([WRAP_VERSION, encrypt(key, randomBytes(NONCE_BYTES), WRAP_VERSION, dataKey)]);
}

function unwrap(key: Buffer, wrapped: Uint8Array): Buffer {
  try {
    return decrypt(key, wrapped.subarray(0, WRAP_VERSION.length), wrapped.subarray(WRAP_VERSION.length));
  } catch (cause) {
    throw invalid("bad_wrapped_key", "The data key is damaged, or was wrapped under another key.", { cause });
  }
}
