// Run with: npx tsx sign-up.ts EMAIL [FILE...]
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { database, openStore } from "./connections.ts";
import { putFile } from "./files.ts";

const [email, ...files] = process.argv.slice(2);
if (!email) throw new Error("Usage: sign-up.ts EMAIL [FILE...]");

const store = await openStore();
const handle = await store.handleOf(email);
await database.query("INSERT INTO users (email, handle) VALUES ($1, $2)", [email, handle]);
for (const file of files) await putFile(handle, basename(file), await readFile(file));
