import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { connect } from "../lib/index.ts";

// Run in a checkout of version 0.1, which made a different handle from each of these spellings.

const [dir] = process.argv.slice(2);
if (!dir) throw new Error("Usage: tsx scripts/write-spellings-fixture.ts DIR");

const SPELLINGS = {
  "named/bare": "named@example.org",
  "named/display": "Sample Person <named@example.org>",
  invisible: "invisible@\u200bexample.org",
  stop: "stop@example.org.",
  "domain/ascii": "domain@xn--bcher-kva.example",
  "domain/unicode": "domain@bücher.example",
  "uuid/lower": "0e980097-59fd-4047-b609-366c6d5bb1b3",
  "uuid/upper": "0E980097-59FD-4047-B609-366C6D5BB1B3",
  "phone/plain": "+14155550123",
  "phone/spaced": "+1 (415) 555-0123",
  "held/domain": "held@bücher.example",
  "held/uuid": "1E980097-59FD-4047-B609-366C6D5BB1B3",
  "held/phone": "+1 (415) 555-0124",
  "erased/domain": "erased@bücher.example",
  "erased/uuid": "2E980097-59FD-4047-B609-366C6D5BB1B3",
  "erased/phone": "+1 (415) 555-0125",
  "erased/display": "Sample Person <erased@example.org>",
  aliased: "user-1",
  missed: "user-2",
};
const under = (prefix: string): string[] =>
  Object.entries(SPELLINGS).flatMap(([id, who]) => (id.startsWith(prefix) ? who : []));

const client = await connect(dir);
const store = client.store("sample");
await store.saveMany(Object.entries(SPELLINGS).map(([id, who]) => ({ id, content: id, about: [who] })));
await store.alias("user-1", ["+1 415 555 0126"]);
await store.forget({ subjects: [...under("erased/"), "missed@example.org"] }, { approve: true });
for (const subject of under("held/")) await store.hold({ subject });
await client.close();

// A data folder keeps itself out of git, and the table engine's diagnostics are no data.
for (const file of [".gitignore", "tables/LOG"]) await rm(join(dir, file));
await writeFile(`${dir}.json`, `${JSON.stringify({ writtenAt: Date.now() }, null, 2)}\n`);
