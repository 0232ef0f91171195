import { describe, onTestFinished } from "vitest";
import { openLocalTables } from "../../../lib/adapters/local/local-tables.ts";
import { MemoryTable } from "../../support/memory-table.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { tableContract } from "./table-contract.ts";

describe("MemoryTable", () => tableContract(async () => new MemoryTable()));

describe("LevelTable", () =>
  tableContract(async () => {
    const tables = await openLocalTables(scratchFolder());
    onTestFinished(() => tables.close());
    return tables.journal;
  }));
