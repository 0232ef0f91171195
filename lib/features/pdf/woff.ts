import { inflateSync } from "node:zlib";

const WOFF = { header: 44, entry: 20 };
const TRUETYPE = { header: 12, entry: 16 };

/** The TrueType font inside a WOFF file, whose tables are each compressed. HarfBuzz cannot read them so. */
export function unpackWoff(woff: Buffer): Buffer {
  const count = woff.readUInt16BE(12);
  const font = Buffer.alloc(woff.readUInt32BE(16));
  woff.copy(font, 0, 4, 8);
  font.writeUInt16BE(count, 4);
  let end = TRUETYPE.header + count * TRUETYPE.entry;
  for (let table = 0; table < count; table++) {
    const field = (index: number): number => woff.readUInt32BE(WOFF.header + table * WOFF.entry + 4 * index);
    const [tag, offset, packedSize, size, checksum] = [field(0), field(1), field(2), field(3), field(4)];
    const packed = woff.subarray(offset, offset + packedSize);
    (packedSize < size ? inflateSync(packed) : packed).copy(font, end);
    for (const [index, value] of [tag, checksum, end, size].entries()) {
      font.writeUInt32BE(value, TRUETYPE.header + table * TRUETYPE.entry + 4 * index);
    }
    end += Math.ceil(size / 4) * 4;
  }
  return font;
}
