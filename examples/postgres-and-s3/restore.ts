// Run with: PGDATABASE=NEW_DATABASE npx tsx restore.ts FILE
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { database, openStore, setting } from "./connections.ts";

const [dump] = process.argv.slice(2);
if (!dump) throw new Error("Usage: restore.ts FILE");

const store = await openStore();
let since = await readFile(`${dump}.mark`, "utf8");
execFileSync("pg_restore", ["--single-transaction", `--dbname=${setting("PGDATABASE")}`, dump]);

for (;;) {
  const admission = await store.admit({ purpose: "restore", mark: since });
  if (admission.allow) break;
  if (admission.code !== "erased_since" || !admission.mark) throw new Error(admission.reason);
  console.log(`Denied: ${admission.reason}`);

  const { rows } = await database.query<{ email: string }>("SELECT email FROM users");
  const emails = rows.map(({ email }) => email);
  const erased = await store.erasedAmong(emails, { since });
  await database.query("DELETE FROM users WHERE email = ANY($1)", [erased]);
  await store.recordRestore({ since, through: admission.mark, removed: erased.length });
  console.log(`Removed ${erased.length} of ${emails.length} users.`);
  since = admission.mark;
}
console.log("Admitted. The database can go into use.");
