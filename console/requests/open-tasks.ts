import { useQuery } from "@tanstack/react-query";
import { collect } from "../../lib/client/calls/pages.ts";
import { allPages } from "../../lib/kernel/common/all-pages.ts";
import { call } from "../api/transport.ts";
import { useMay, useStore } from "../session/session.ts";
import { LIST_REFRESH } from "./status.tsx";

/** The ids of the store's requests that left something to erase by hand, which is not done yet. */
export function useRequestsWithTasks(): ReadonlySet<string> {
  const store = useStore();
  const { data = [] } = useQuery({
    queryKey: ["requests with tasks", store],
    queryFn: async () => {
      const tasks = allPages((after?: string) => call("listCopies", { store, only: "tasks", after }));
      return (await collect(tasks)).flatMap(({ request }) => request ?? []);
    },
    enabled: useMay()("listCopies"),
    ...LIST_REFRESH,
  });
  return new Set(data);
}
