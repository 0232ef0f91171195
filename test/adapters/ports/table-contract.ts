import { beforeEach, expect, it } from "vitest";
import type { Table, TableQuery } from "../../../lib/kernel/ports/table.ts";

/** What every `Table` must do. `create` gives an empty one. */
export function tableContract(create: () => Promise<Table>): void {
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

  it("keeps apart partitions and keys that run into each other", async () => {
    const rows = [
      row("ab", "1", "p"),
      row("b", "2", "pa"),
      row("b", "3", 'p"a'),
      row('"ab', "4", "p#"),
      row("b", "5", "p\\"),
    ];
    for (const each of rows) await table.put(each);
    for (const each of rows) expect(await table.query(each.partition)).toEqual([each]);
  });

  it("finds keys of any length that end in multi-byte characters", async () => {
    for (let length = 1; length <= 40; length++) {
      await table.put(row("😀".repeat(length), `${length}`));
      expect(await table.get("p", "😀".repeat(length))).toBe(`${length}`);
    }
    expect(await table.query("p")).toHaveLength(40);
  });

  it("shows each acknowledged write in the last row, also to a reader that asked during the write", async () => {
    const last = () => keys({ descending: true, limit: 1 });
    expect(await last()).toBe("");
    for (const key of "abcdefgh") {
      await Promise.all([last(), table.put(row(key), "absent"), last()]);
      expect(await last()).toBe(key);
    }
    await Promise.all([table.delete("p", "h"), last()]);
    expect(await last()).toBe("g");
  });
}
