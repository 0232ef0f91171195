import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type StaffEntry, staffMethods } from "../../lib/client/methods/staff.ts";
import { PRINCIPAL } from "../../lib/features/staff/vocabulary.ts";
import { FOLDER_OWNER } from "../../lib/kernel/access/roles.ts";
import { MINUTE } from "../../lib/kernel/common/time.ts";
import { queryClient } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { useSession } from "../session/session.ts";
import { Digest, Name } from "./values.tsx";

const POLICY = "policy:";

const keyOf = (id: string): string[] => ["staff name", id];

let batch: { readonly ids: string[]; readonly names: Promise<Map<string, string>> } | undefined;

/** The actors that are drawn together, such as those of a table, share one call. */
async function lookUp(id: string): Promise<string | null> {
  if (!batch) {
    const ids: string[] = [];
    const names = new Promise((resolve) => setTimeout(resolve)).then(() => {
      batch = undefined;
      return staffMethods(call).staffNames(ids);
    });
    batch = { ids, names };
  }
  batch.ids.push(id);
  return (await batch.names).get(id) ?? null;
}

/** Records the caller's own name, which may have been looked up already. */
export async function introduce(idToken: string | undefined): Promise<StaffEntry> {
  const entry = await call("introduce", { idToken });
  const queryKey = keyOf(entry.principal);
  await queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData(queryKey, entry.name ?? null);
  return entry;
}

/** Two people can have one name, so the id is still there to point at. */
export function StaffMember({ id }: { id: string }): ReactNode {
  const { data: name } = useQuery({ queryKey: keyOf(id), queryFn: () => lookUp(id), staleTime: MINUTE });
  if (!name) return <Digest>{id}</Digest>;
  return (
    <span title={id}>
      <Name>{name}</Name>
    </span>
  );
}

/** Who did something: by name if the staff directory has one, and otherwise by their opaque id. */
export function Principal({ id }: { id: string }): ReactNode {
  if (useSession().caller.principal === id) return "you";
  if (id.startsWith(POLICY)) return `the ${id.slice(POLICY.length)} policy`;
  if (id === FOLDER_OWNER.principal) return "the data folder’s owner";
  return PRINCIPAL.test(id) ? <StaffMember id={id} /> : <Digest>{id}</Digest>;
}
