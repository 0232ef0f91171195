import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { DynamoTable } from "../../../lib/adapters/aws/dynamo-table.ts";
import { openLocalTables } from "../../../lib/adapters/local/local-tables.ts";
import type { Table, TableQuery } from "../../../lib/kernel/ports/table.ts";
import { MemoryTable } from "../../support/memory-table.ts";
import { scratchFolder } from "../../support/scratch.ts";

async function onDynalite() {
  const tables = await openLocalTables(scratchFolder());
  onTestFinished(() => tables.close());
  return tables.journal;
}

describe.each([
  ["MemoryTable", async () => new MemoryTable()],
  ["DynamoTable", onDynalite],
])("%s", (_, create) => {
  let table: Table;
  beforeEach(async () => {
    table = await create();
  });
  const row = (key: string, value = "{}", partition = "p") => ({ partition, key, value });
  const keys = async (query?: TableQuery) => (await table.query("p", query)).map(({ key }) => key).join(" ");

  it("keeps a value byte for byte until it is deleted", async () => {
    const value = '{ "b": 1.0,\n"a": "Ö😀\\u0041" }';
    expect(await table.get("p", "k")).toBeUndefined();
    await table.put(row("k", value));
    expect(await table.get("p", "k")).toBe(value);
    await table.delete("p", "k");
    await table.delete("p", "k");
    expect(await table.query("p")).toEqual([]);
  });

  it.each(["absent", { value: "old" }] as const)("lets one of many rivals write on %j", async (condition) => {
    if (condition !== "absent") await table.put(row("k", "old"));
    const won = await Promise.all(Array.from({ length: 16 }, (_, n) => table.put(row("k", `${n}`), condition)));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await table.get("p", "k")).toBe(`${won.indexOf(true)}`);
  });

  it("does not match a value against an absent row", async () => {
    expect(await table.put(row("k"), { value: "{}" })).toBe(false);
    expect(await table.get("p", "k")).toBeUndefined();
  });

  it("queries one partition between inclusive bounds", async () => {
    for (const key of ["c", "b#1", "a", "b"]) await table.put(row(key));
    await table.put(row("a", "{}", "p2"));
    expect(await keys()).toBe("a b b#1 c");
    expect(await keys({ from: "b" })).toBe("b b#1 c");
    expect(await keys({ to: "b" })).toBe("a b");
    expect(await keys({ from: "b", to: "b~", descending: true })).toBe("b#1 b");
    expect(await keys({ descending: true, limit: 1 })).toBe("c");
    expect(await keys({ from: "", limit: 9 })).toBe("a b b#1 c");
    for (const nothing of [{ from: "c", to: "a" }, { to: "" }, { limit: 0 }]) expect(await keys(nothing)).toBe("");
  });

  it("reads past a page of 1 MB", async () => {
    for (let n = 0; n < 9; n++) await table.put(row(`${n}`, "x".repeat(300_000)));
    expect(await keys()).toBe("0 1 2 3 4 5 6 7 8");
    expect(await keys({ descending: true, limit: 6 })).toBe("8 7 6 5 4 3");
  });
});

it("throws for a missing table instead of reading it as empty", async () => {
  const table = new DynamoTable((await onDynalite()).client, "absent");
  const missing = { name: "ResourceNotFoundException" };
  await expect(table.get("p", "k")).rejects.toMatchObject(missing);
  await expect(table.query("p")).rejects.toMatchObject(missing);
  await expect(table.put({ partition: "p", key: "k", value: "1" }, "absent")).rejects.toMatchObject(missing);
});
