// Run with: npx tsx back-up.ts FILE
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { openStore } from "./connections.ts";

const [dump] = process.argv.slice(2);
if (!dump) throw new Error("Usage: back-up.ts FILE");

const store = await openStore();
// The mark comes first, so that an erasure during the dump counts as later than it.
const { id, mark } = await store.recordCopy();
execFileSync("pg_dump", ["--format=custom", `--file=${dump}`]);
await writeFile(`${dump}.mark`, mark);
console.log(`Recorded as copy ${id}.`);
