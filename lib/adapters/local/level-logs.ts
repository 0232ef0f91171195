import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "../../kernel/errors/errno.ts";
import { refused } from "../../kernel/errors/errors.ts";

// LevelDB keeps recent writes in a log, and the list of its other files in a manifest of the same format. On opening it
// silently drops what it cannot read of either. A file is a series of blocks, which hold records. A record is a checksum
// (4 bytes), a length (2), a type (1) and its data, and one write can take several records.

const BLOCK_BYTES = 32_768;
const HEADER_BYTES = 7;
/** The types of the records that end a write. */
const LAST_TYPES = [1, 4];

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  return crc;
});

/** CRC-32C, which Node lacks, rotated and offset as LevelDB stores it. */
function checksum(bytes: Buffer): number {
  const crc = ~bytes.reduce((sum, byte) => (sum >>> 8) ^ (CRC_TABLE[(sum ^ byte) & 0xff] as number), ~0);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}

/** How many bytes at the start of a log hold whole writes. */
function readableLength(log: Buffer): number {
  let readable = 0;
  for (let start = 0; start + HEADER_BYTES <= log.length; ) {
    const end = start + HEADER_BYTES + log.readUInt16LE(start + 4);
    if (end > log.length || checksum(log.subarray(start + 6, end)) !== log.readUInt32LE(start)) break;
    if (LAST_TYPES.includes(log.readUInt8(start + 6))) readable = end;
    // The end of a block is padded if no header fits there.
    const left = BLOCK_BYTES - (end % BLOCK_BYTES);
    start = left < HEADER_BYTES ? end + left : end;
  }
  return readable;
}

/**
 * Refuses tables that LevelDB would open without some of their writes. Version 0.1 kept open requests nowhere else, so
 * call it before such a folder is converted. It changes nothing.
 */
export async function assertLogsAreWhole(folder: string): Promise<void> {
  const names = (await unlessMissing(readdir(folder))) ?? [];
  const refusal = (cause: string, remedy: string): Error =>
    refused("tables_damaged", `The tables in ${folder} are damaged: ${cause}. Open requests may be lost with it.`, {
      next: `Put back a copy, or ${remedy}. Then list each store's requests, and ask again for any that is missing.`,
    });
  const moveAway = `move ${folder} away, which gives up every open request`;
  const logs = names.filter((name) => /^\d+\.log$/.test(name));
  const manifests = names.filter((name) => /^MANIFEST-\d+$/.test(name));
  if (names.includes("CURRENT") && logs.length === 0) throw refusal("their log of recent writes is missing", moveAway);
  for (const name of [...manifests, ...logs]) {
    const bytes = await readFile(join(folder, name));
    const readable = readableLength(bytes);
    if (readable === bytes.length) continue;
    const cut = `keep what can be read with: truncate -s ${readable} "${join(folder, name)}"`;
    throw refusal(`${name} cannot be read past byte ${readable}`, logs.includes(name) ? cut : moveAway);
  }
}
