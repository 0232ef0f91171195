import { readdir } from "node:fs/promises";
import { ClassicLevel } from "classic-level";
import { unlessMissing } from "../../kernel/errors/errno.ts";
import type { Table } from "../../kernel/ports/table.ts";
import { LevelTable } from "./level-table.ts";
import { migrateTables } from "./table-migration.ts";
import { DamagedRow, type Database, tablesFault } from "./table-rows.ts";

export interface LocalTables {
  readonly journal: Table;
  readonly work: Table;
  /** Lets the writes that have been asked for end first. */
  close(): Promise<void>;
}

/** Without its file `CURRENT`, LevelDB would start an empty database, and delete the files that hold the rows. */
async function assertRowsAreListed(folder: string): Promise<void> {
  const names = (await unlessMissing(readdir(folder))) ?? [];
  if (!names.includes("CURRENT") && names.some((name) => /^\d+\.(ldb|log)$/.test(name))) {
    throw new DamagedRow("The file CURRENT, which leads to their rows, is missing.");
  }
}

/** Opens the tables in a folder, making them if they are new and migrating them if they are of an earlier version. */
export async function openLocalTables(folder: string): Promise<LocalTables> {
  // This comes before the constructor, which starts to open the database.
  await assertRowsAreListed(folder).catch((error) => {
    throw tablesFault({ location: folder }, error);
  });
  const database: Database = new ClassicLevel(folder);
  try {
    await database.open();
    await migrateTables(database);
  } catch (error) {
    await database.close();
    throw tablesFault(database, error);
  }
  const [journal, work] = [new LevelTable(database, "journal"), new LevelTable(database, "work")];
  const close = async (): Promise<void> => {
    await Promise.all([journal.settled(), work.settled()]);
    await database.close();
  };
  return { journal, work, close };
}
