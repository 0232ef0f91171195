import { connect } from "../lib/index.ts";
import { type Clock, DEFAULT_TUNING } from "../lib/kernel/ports/context.ts";

// The part of a data fixture that only a large store has: several runs, packs with holes, trees with nodes, and backups
// that share objects. Small sizes stand in for a large store's.

const TUNING = {
  ...DEFAULT_TUNING,
  wholeReadBytes: 0,
  packBytes: 8192,
  smallPackBytes: 4096,
  inlineBytes: 4096,
  catalogBlockRows: 16,
};

/** Writes the store "aged" into a data folder that is not open. Gives what a test needs to know of it. */
export async function writeAgedStore(dir: string, clock: Clock): Promise<object> {
  const client = await connect(dir, { clock, tuning: TUNING });
  const store = client.store("aged");
  const saveNotes = (from: number, length: number): Promise<unknown> =>
    store.saveMany(
      Array.from({ length }, (_, index) => from + index).map((note) => ({
        id: `note/${note}`,
        content: `Note ${note}`,
        about: [`user-${note % 4}`],
      })),
    );
  await saveNotes(0, 64);
  await store.save("scan", "scan ".repeat(1000), {
    dependencies: [await store.save("summary", "Summary", { about: ["user-1"] })],
  });
  await store.cleanup();
  await saveNotes(64, 12);
  await saveNotes(0, 1);
  await store.cleanup();
  const erasure = await store.forget({ subject: "user-3" }, { approve: true });
  await store.backup();
  await saveNotes(76, 2);
  await store.backup();
  await store.scrub();
  const expected = {
    manifest: (await store.manifest()).id,
    erasure: erasure.id,
    reach: (await store.preview({ subject: "user-1" })).counts.revisions,
  };
  await client.close();
  return expected;
}
