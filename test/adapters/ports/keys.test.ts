import { generateKeyPairSync, sign, verify } from "node:crypto";
import { beforeEach, describe, expect, it } from "vitest";
import { derToJws } from "../../../lib/adapters/aws/aws-keys.ts";
import { createKeyFile, fileKeys } from "../../../lib/adapters/local/file-keys.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { keysContract } from "./keys-contract.ts";

describe("fileKeys", () => {
  let folder: string;
  beforeEach(async () => {
    folder = scratchFolder();
    await createKeyFile(folder);
  });
  keysContract(() => fileKeys(folder));

  it("never replaces existing keys", async () => {
    const key = await fileKeys(folder).handleKey();
    await createKeyFile(folder);
    expect(await fileKeys(folder).handleKey()).toEqual(key);
  });
});

it("converts DER signatures whose integers are short, full or sign-padded", () => {
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const message = Buffer.from("message");
  const unseenLengths = new Set([69, 70, 71, 72]);
  while (unseenLengths.size > 0) {
    const der = sign("sha256", message, privateKey);
    unseenLengths.delete(der.length);
    expect(verify("sha256", message, { key: publicKey, dsaEncoding: "ieee-p1363" }, derToJws(der))).toBe(true);
  }
});
