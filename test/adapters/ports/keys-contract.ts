import { createPublicKey, randomBytes, verify } from "node:crypto";
import { calculateJwkThumbprint } from "jose";
import { expect, it } from "vitest";
import type { Keys } from "../../../lib/kernel/ports/context.ts";

/** `open` gives a new view of the same keys. */
export function keysContract(open: () => Keys): void {
  it("gives the same handle key every time", async () => {
    const key = await open().handleKey();
    expect(key.length).toBeGreaterThanOrEqual(32);
    expect(await open().handleKey()).toEqual(key);
  });

  it("signs a long message so that the published key verifies it", async () => {
    const message = randomBytes(10_000);
    const jwk = await open().publicKey();
    const key = createPublicKey({ key: { ...jwk }, format: "jwk" });
    expect(verify("sha256", message, { key, dsaEncoding: "ieee-p1363" }, await open().sign(message))).toBe(true);
    expect(jwk).toMatchObject({ crv: "P-256", alg: "ES256", kid: await calculateJwkThumbprint(jwk) });
    expect(jwk).not.toHaveProperty("d");
  });

  it("unwraps what it wrapped, and nothing altered", async () => {
    const dataKey = randomBytes(32);
    const wrapped = await open().wrap(dataKey);
    expect(wrapped.includes(dataKey)).toBe(false);
    expect(await open().unwrap(wrapped)).toEqual(dataKey);
    wrapped.writeUInt8(wrapped.readUInt8(wrapped.length - 1) ^ 1, wrapped.length - 1);
    await expect(open().unwrap(wrapped)).rejects.toMatchObject({ code: "bad_wrapped_key" });
  });
}
