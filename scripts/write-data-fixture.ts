import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { saveDocument } from "../lib/cli/demo/sample-documents.ts";
import { connect, type Reference } from "../lib/index.ts";
import { sha256 } from "../lib/kernel/common/digest.ts";
import { DEFAULT_TUNING } from "../lib/kernel/ports/context.ts";
import { writeAgedStore } from "./aged-store.ts";
import { adjustableClock, writeEventfulStore } from "./eventful-store.ts";
import { writeEverydayStore } from "./everyday-store.ts";
import { writeOutsideStore } from "./outside-store.ts";
import { writePeopleStore } from "./people-store.ts";
import { writeRegisterStore } from "./register-store.ts";

// Writes a data folder that holds every stored format, and beside it what later releases must find there.

const [dir] = process.argv.slice(2);
if (!dir) throw new Error("Usage: tsx scripts/write-data-fixture.ts DIR");

const clock = adjustableClock();
const client = await connect(dir, { clock, tuning: { ...DEFAULT_TUNING, inlineBytes: 4096, catalogBlockRows: 16 } });
const store = client.store("sample");
const artifacts: (Reference & { sha256: string })[] = [];

async function keep(id: string, text: string, options?: Parameters<typeof store.save>[2]): Promise<Reference> {
  const reference = await store.save(id, text, options);
  artifacts.push({ ...reference, sha256: sha256(text) });
  return reference;
}

const review = { key: "first", actor: "sample-reviewer", reason: "Checked", purpose: "audit" };
const packed = await keep("packed/Ö", "Packed", { about: ["kept@example.com"] });
await keep("packed/large", "large ".repeat(1000), { dependencies: [packed] });
const accepted = await store.accept("review", { ...review, roots: [packed], expected: null });
const forgotten = await store.save("forgotten", "Forgotten", { about: ["erased@example.com"] });
const [redacted, sealed] = [await saveDocument(store, 1, "completed"), await saveDocument(store, 2, "completed")];
const pdf = sha256(await store.documents.pdf(sealed));
await store.addDestination("warehouse");
const erasure = await store.forget({ subject: "erased@example.com" }, { approve: true, ticket: "SAMPLE-1" });
await store.redact([redacted], { reason: "subject-request" });
await store.hold({ id: "packed/large" });
await store.setRetention({ documents: "7y", prefixes: [{ prefix: "cache/", period: "30d" }] }, { confirm: true });
await store.checkRetention();
const backup = await store.backup();

const loose = await keep("loose", "Loose");
await keep("loose/large", "loose ".repeat(1000));
await store.withdraw("review", { key: "second", actor: review.actor, reason: "Outdated", expected: accepted.id });
const batch = await store.saveMany(Array.from({ length: 40 }, (_, item) => ({ id: `batch/${item}`, content: "" })));
artifacts.push(...batch.slice(0, 1).map((reference) => ({ ...reference, sha256: sha256("") })));
const awaiting = await store.forget({ revisions: [loose] }, { reason: "A sample reason" });

const eventful = await writeEventfulStore(client, dir, clock);

const expected = {
  writtenAt: Date.now(),
  manifest: (await store.manifest()).id,
  artifacts,
  forgotten,
  erasure: erasure.id,
  awaiting: awaiting.id,
  backup: backup.id,
  documents: { redacted, sealed, pdf },
  eventful,
  people: await writePeopleStore(client),
  outside: await writeOutsideStore(client),
  everyday: await writeEverydayStore(client),
  register: await writeRegisterStore(client),
};
await client.close();
const aged = await writeAgedStore(dir, clock);
// A data folder keeps itself out of git, and the table engine's diagnostics are no data.
for (const file of [".gitignore", "tables/LOG", "tables/LOG.old"]) await rm(join(dir, file));
await writeFile(`${dir}.json`, `${JSON.stringify({ ...expected, aged }, null, 2)}\n`);
