import { refused } from "../../kernel/errors/errors.ts";
import type { ObjectStore } from "../../kernel/ports/object-store.ts";
import type { Buckets } from "./buckets.ts";

const MARKER = "witness.json";

export async function markWitness({ witness }: Buckets): Promise<void> {
  await witness.put(MARKER, Buffer.from(JSON.stringify({ version: 1 })), { ifAbsent: true });
}

/**
 * A witness that refuses every call unless its marker file is present. A lost witness would otherwise look like an
 * empty one, and read as "nothing was ever forgotten".
 */
export function markedWitness(buckets: Buckets, dir: string): ObjectStore {
  const present = async (): Promise<ObjectStore> => {
    if (await buckets.witnessHolds(MARKER)) return buckets.witness;
    throw refused("witness_missing", `The witness of ${dir} is gone, so nothing shows what has been forgotten.`, {
      next: `Put back the newest copy of the witness, with its ${MARKER}.`,
    });
  };
  return {
    put: async (...args) => (await present()).put(...args),
    putStream: async (...args) => (await present()).putStream(...args),
    get: async (...args) => (await present()).get(...args),
    scan: async (...args) => (await present()).scan(...args),
    getStream: async (key) => (await present()).getStream(key),
    copy: async (...args) => (await present()).copy(...args),
    list: async (prefix) => (await present()).list(prefix),
    folders: async (prefix) => (await present()).folders(prefix),
    erase: async (keys) => (await present()).erase(keys),
    purge: async (...args) => (await present()).purge(...args),
  };
}
