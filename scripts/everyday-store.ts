import type { Client, Reference } from "../lib/index.ts";

export interface EverydayStore {
  /** Removed by a deletion pass. */
  readonly removed: Reference;
  readonly hold: string;
}

/** A store with deletes in each state, content in a later life, and conditional saves in the tail. */
export async function writeEverydayStore(client: Client): Promise<EverydayStore> {
  const store = client.store("everyday");
  const removed = await store.save("again", "Saved twice");
  await store.saveMany(["held", "recent", "upgraded"].map((id) => ({ id, content: `Text of ${id}` })));
  await store.delete({ ids: ["again", "held", "upgraded"] });
  const { id: hold } = await store.hold({ id: "held" });
  await store.cleanup();
  await store.forget({ ids: ["upgraded"] }, { approve: true });
  await store.save("again", "Saved twice");
  await store.save("counter", "2", { ifLatest: await store.save("counter", "1", { ifLatest: null }) });
  await store.delete("recent");
  return { removed, hold };
}
