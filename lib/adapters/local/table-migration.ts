import { z } from "zod";
import { DamagedRow, type Database, encodeRow, partitionPrefix, TABLE_NAMES, type TableName } from "./table-rows.ts";

const VERSION = 2;
const UPGRADE = { AttributeName: "this data folder needs a newer Forgetgate" };
/**
 * Stored where version 1 describes each table, in DynamoDB's terms. No call has the key that it asks for, so an older
 * release fails on these tables even if `format.json` is lost, and never reads them as empty.
 */
const DESCRIPTION = JSON.stringify({
  version: VERSION,
  TableStatus: "ACTIVE",
  KeySchema: [{ ...UPGRADE, KeyType: "HASH" }],
  AttributeDefinitions: [{ ...UPGRADE, AttributeType: "S" }],
});
const ROWS_PER_BATCH = 1000;

const description = z.object({ version: z.literal([1, VERSION]).default(1) });
const text = z.object({ S: z.string() });
const formerRow = z.object({ pk: text, sk: text, value: text });

const descriptionAddress = (table: TableName): string => `table~${table}`;
const hex = (part: string): string => Buffer.from(part).toString("hex");

/** Version 1 keeps a DynamoDB item as JSON, at an address that ends with its partition and key in hexadecimal. */
function parseFormerRow(address: string, stored: string): z.infer<typeof formerRow> {
  try {
    const row = formerRow.parse(JSON.parse(stored));
    if (address.endsWith(`/${hex(row.pk.S)}/${hex(row.sk.S)}/`)) return row;
  } catch {
    // Reported below, without the parser's message, which quotes the row.
  }
  throw new DamagedRow("A row of an earlier version cannot be read.");
}

/** Each batch is atomic, so after a crash every row is in exactly one of the two layouts. */
async function moveRows(database: Database, table: TableName): Promise<void> {
  const former = database.iterator({ gt: `item-${table}~`, lt: `item-${table}~~`, highWaterMarkBytes: 2 ** 20 });
  try {
    for (let rows = await former.nextv(ROWS_PER_BATCH); rows.length > 0; rows = await former.nextv(ROWS_PER_BATCH)) {
      const changes = rows.flatMap(([formerAddress, stored]) => {
        const { pk, sk, value } = parseFormerRow(formerAddress, stored);
        const address = partitionPrefix(table, pk.S) + sk.S;
        return [
          { type: "put", key: address, value: encodeRow(address, value.S) } as const,
          { type: "del", key: formerAddress } as const,
        ];
      });
      await database.batch(changes);
    }
  } finally {
    await former.close();
  }
}

/** `undefined` for a new database. */
async function versionOf(database: Database): Promise<number | undefined> {
  const stored = await database.get(descriptionAddress("journal"));
  if (stored === undefined) return undefined;
  try {
    return description.parse(JSON.parse(stored)).version;
  } catch {
    throw new DamagedRow("Their version is unknown. They may come from a newer Forgetgate.");
  }
}

/** Brings a new or older database to the current version, which is noted last, so a run that is cut short resumes. */
export async function migrateTables(database: Database): Promise<void> {
  const version = await versionOf(database);
  if (version === VERSION) return;
  for (const table of TABLE_NAMES) await moveRows(database, table);
  // A deleted row stays in LevelDB's files until they are compacted.
  if (version !== undefined) await database.compactRange("item-", "item.");
  await database.batch(
    TABLE_NAMES.map((table) => ({ type: "put", key: descriptionAddress(table), value: DESCRIPTION })),
  );
}
