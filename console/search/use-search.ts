import { type UseMutationResult, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { unlessStopped, untilAtRest } from "../../lib/client/calls/follow.ts";
import type { Roots } from "../../lib/client/calls/roots.ts";
import { type Found, type SearchHit, searchMethods } from "../../lib/client/methods/searching.ts";
import { useSingleMutation } from "../api/queries.ts";
import { call, retryingCall } from "../api/transport.ts";
import { useMay, useStore } from "../session/session.ts";
import type { HitChoice } from "./findings.tsx";

export interface Search {
  readonly namesPeople: boolean;
  /** Takes the texts to look for besides the people, and gives the id of the finished search. */
  readonly run: UseMutationResult<string, Error, readonly string[]>;
  readonly found: UseQueryResult<Found>;
  readonly choice: HitChoice;
  /** The hits that are ticked, and that the roots would leave. */
  readonly chosen: readonly SearchHit[];
}

/** Only these can be named as roots. An approver can add the others to the request. */
const hasName = ({ kind, name }: SearchHit): boolean =>
  name !== undefined && (kind === "revision" || kind === "stream");

/** A search for the people whom `roots` name. Give the component that calls this a new key for other roots. */
export function useSearch(roots: Roots): Search {
  const store = useStore();
  const mayPlan = useMay()("preview");
  const [keys, setKeys] = useState<ReadonlySet<string>>(new Set());
  const run = useSingleMutation({
    async mutationFn(texts: readonly string[]) {
      setKeys(new Set());
      const { id } = await call("find", { store, texts, subjects: roots.subjects });
      return unlessStopped(await untilAtRest(retryingCall, store, id, {}, "getSearch")).id;
    },
  });
  const found = useQuery({
    queryKey: ["found", run.data],
    queryFn: () => searchMethods(call, store).found(run.data as string, { roots: mayPlan ? roots : undefined }),
    enabled: run.isSuccess,
    refetchOnWindowFocus: false,
  });
  return {
    namesPeople: roots.subjects !== undefined,
    run,
    found,
    choice: { keys, offers: hasName, onChange: setKeys },
    chosen: found.data?.hits.filter(({ key, reached }) => keys.has(key) && !reached) ?? [],
  };
}
