import pMap from "p-map";
import { MAX_SCREENED } from "../../app/api/definition/limits.ts";
import { forgottenFile } from "../../features/transfer/refusals.ts";
import type { NamedItem } from "../../forget/requests/named-item.ts";
import { runsOf } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { CertifiedObjects } from "../../kernel/graft/certifier.ts";
import type { Call } from "../transports/transport.ts";
import { namesWhere, withDependents } from "./folder-records.ts";

/** The digests of the records that were forgotten, or derive from one. Without `salvage`, any is a refusal. */
export async function screenFolder(
  call: Call,
  store: string,
  inventory: CertifiedObjects,
  salvage: boolean,
): Promise<Set<Digest>> {
  const { revisions, decisions } = inventory;
  const digests = [...revisions, ...decisions].map(({ digest }) => digest);
  const screen = async (run: Digest[]): Promise<Digest[]> =>
    (await call("screenImport", { store, digests: run })).forgotten;
  const gone = new Set((await pMap(runsOf(digests, MAX_SCREENED), screen, { concurrency: 4 })).flat());
  const isGone = ({ digest }: { readonly digest: Digest }): boolean => gone.has(digest);
  if (!salvage) {
    const [revision, decision] = [revisions.find(isGone), decisions.find(isGone)];
    if (revision)
      throw forgottenFile(`revisions/${revision.digest}`, `This revision of ${JSON.stringify(revision.id)}`);
    if (decision) throw forgottenFile(`decisions/${decision.key}`, "Its stream");
  }
  return withDependents(inventory, gone);
}

/** The store keeps no name of what it left out, so the names come from the folder. */
export async function nameFromFolder(
  call: Call,
  store: string,
  inventory: CertifiedObjects,
  items: readonly Partial<NamedItem>[],
): Promise<Partial<NamedItem>[]> {
  const keys = items.flatMap(({ key }) => key ?? []);
  if (keys.length === 0) return [];
  const { revisions, selections, decisions } = inventory;
  const digests = [...revisions, ...selections, ...decisions].map(({ digest }) => digest);
  const match = async (run: Digest[]): Promise<{ key: string; digest: Digest }[]> =>
    (await call("matchImport", { store, keys, digests: run })).matches;
  const matches = (await pMap(runsOf(digests, MAX_SCREENED), match, { concurrency: 4 })).flat();
  const keyOf = new Map(matches.map(({ key, digest }) => [digest, key]));
  const names = namesWhere(inventory, (digest) => keyOf.has(digest));
  return Array.from(names, ([digest, named]) => ({ key: keyOf.get(digest), ...named }));
}
