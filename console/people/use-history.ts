import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Receipt } from "../../lib/features/receipts/receipt.ts";
import { verifyReceipt } from "../../lib/features/receipts/verify-receipt.ts";
import { call } from "../api/transport.ts";
import { isOpen, LIST_REFRESH } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";
import { type Aftermath, type History, isBarred, lastErasure, type Standing, standingOf } from "./standing.ts";

export interface PersonHistory extends History {
  readonly standing: Standing;
}

async function lastReceipt(store: string, request: string): Promise<Receipt | undefined> {
  const [{ receipts }, keys] = await Promise.all([call("getReceipts", { store, request }), call("jwks", {})]);
  const last = receipts.at(-1);
  return last === undefined ? undefined : verifyReceipt(last, keys);
}

async function aftermathOf(store: string, history: History): Promise<Aftermath> {
  const erasure = lastErasure(history);
  const [copies, receipt] = await Promise.all([
    call("listCopies", { store, only: "copies" }),
    erasure && lastReceipt(store, erasure.request.id),
  ]);
  return { copies, receipt };
}

/** A person's requests and standing, followed while any of those requests is open. */
export function useHistory(who: string): UseQueryResult<PersonHistory> {
  const store = useStore();
  return useQuery({
    queryKey: ["person", store, who],
    async queryFn(): Promise<PersonHistory> {
      const history = await call("lookUpPerson", { store, who });
      const aftermath = isBarred(history) ? await aftermathOf(store, history) : undefined;
      return { ...history, standing: standingOf(history, aftermath) };
    },
    enabled: useMay()("lookUpPerson"),
    refetchInterval: ({ state: { data } }) =>
      Boolean(data?.entries.some(({ request }) => isOpen(request))) && LIST_REFRESH.refetchInterval,
  });
}
