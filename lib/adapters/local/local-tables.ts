import { ClassicLevel } from "classic-level";
import type { Table } from "../../kernel/ports/table.ts";
import { LevelTable } from "./level-table.ts";
import { migrateTables } from "./table-migration.ts";
import { type Database, tablesFault } from "./table-rows.ts";

export interface LocalTables {
  readonly journal: Table;
  readonly work: Table;
  /** Lets the writes that have been asked for end first. */
  close(): Promise<void>;
}

/** Opens the tables in a folder, making them if they are new and migrating them if they are of an earlier version. */
export async function openLocalTables(folder: string): Promise<LocalTables> {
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
