import type { ItemName } from "../../forget/requests/named-item.ts";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import type { CertifiedObjects } from "../../kernel/graft/certifier.ts";
import { markerFor } from "../../store/person-records/nameless.ts";
import { namesWhere } from "./folder-records.ts";
import type { Parted } from "./without-people.ts";

/** All that a new store would take in. A dry run creates no store, so the server has nowhere to plan it. */
export function firstIntake(
  inventory: CertifiedObjects,
  times: Digest | undefined,
  parted: Parted | undefined,
): ItemName[] {
  const orphans = inventory.orphans.filter(({ digest }) => digest !== times);
  const markers = (parted?.people ?? []).map(markerFor);
  return [
    ...namesWhere(inventory, (digest) => !parted?.leftOut.has(digest)).values(),
    ...orphans.map(({ digest }): ItemName => ({ kind: "content", name: digest })),
    ...markers.map(({ id, document }): ItemName => ({ kind: "revision", name: id, revision: sha256(document) })),
  ];
}
