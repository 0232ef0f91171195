import { createHmac } from "node:crypto";
import { describe, expect, it } from "vitest";
import { textHmac } from "../../../lib/kernel/common/text-hmac.ts";

describe("textHmac", () => {
  it.each([0, 32, 64])("agrees with Node's HMAC under a key of %i bytes", (length) => {
    const key = Buffer.from(Array.from({ length }, (_, index) => 255 - 3 * index));
    const hmac = textHmac(key);
    for (const unit of ["a", "\0", "é", "€", "😀", "\ud800"]) {
      // Longest first, so that a shorter text follows what a longer one left behind.
      for (let count = 300; count >= 0; count--) {
        const text = unit.repeat(count);
        expect(hmac(text)).toBe(createHmac("sha256", key).update(text).digest("hex"));
      }
    }
  });

  it("refuses a key that is longer than a block", () => {
    expect(() => textHmac(Buffer.alloc(65))).toThrow("at most 64 bytes");
  });
});
