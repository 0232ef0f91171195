import { crc32 } from "node:zlib";
import type { ClassicLevel } from "classic-level";
import { type ForgetgateError, failed, refused } from "../../kernel/errors/errors.ts";

export const TABLE_NAMES = ["journal", "work"] as const;
export type TableName = (typeof TABLE_NAMES)[number];

/** The one LevelDB database that holds both tables. */
export type Database = ClassicLevel<string, string>;

const CHECKSUM_LENGTH = 8;

/** A row's address is this prefix and then its key. The quotes keep any partition from being the start of another. */
export function partitionPrefix(table: TableName, partition: string): string {
  return table + JSON.stringify(partition);
}

/** The first address after a partition: `#` is the character that follows the closing quote. */
export function partitionEnd(prefix: string): string {
  return `${prefix.slice(0, -1)}#`;
}

function checksum(address: string, value: string): string {
  return crc32(address + value)
    .toString(16)
    .padStart(CHECKSUM_LENGTH, "0");
}

/** LevelDB does not verify its own checksums on a read, so each row carries one. */
export function encodeRow(address: string, value: string): string {
  return checksum(address, value) + value;
}

export function decodeRow(address: string, stored: string): string {
  const value = stored.slice(CHECKSUM_LENGTH);
  if (!stored.startsWith(checksum(address, value))) throw new DamagedRow("A row does not match its checksum.");
  return value;
}

export class DamagedRow extends Error {}

/** Turns any failure of the database into an error that names the next step. */
export function tablesFault({ location: folder }: Pick<Database, "location">, error: unknown): ForgetgateError {
  const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  const rebuild = `move ${folder} away and run the command again. The journal is then rebuilt from the witness.`;
  return cause instanceof DamagedRow || cause.code === "LEVEL_CORRUPTION" || cause.message.startsWith("Corruption")
    ? refused("tables_damaged", `The tables in ${folder} are damaged: ${cause.message}`, {
        cause,
        next: `Put back a copy, or ${rebuild}`,
      })
    : failed("tables_unavailable", `The tables in ${folder} cannot be used: ${cause.message}`, {
        cause,
        next: `Check the disk's space and permissions. If files are lost, ${rebuild}`,
      });
}
