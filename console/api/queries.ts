import {
  hashKey,
  QueryClient,
  type UseMutationOptions,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { useEffect, useMemo, useRef } from "react";
import type { InputOf, OperationName, OutputOf } from "../../lib/app/api/registry.ts";
import { useKept } from "./kept.ts";
import { call, isUnreachable } from "./transport.ts";

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // An answer is dropped with its page, because a cached one would outlive a Forget.
    queries: { gcTime: 0, retry: false, networkMode: "always", refetchOnReconnect: true },
    mutations: { gcTime: 0, networkMode: "always" },
  },
});

/** It asks again, from nothing, whenever `input` or `version` changes. */
export function useCall<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  options?: Omit<UseQueryOptions<OutputOf<Name>>, "queryKey" | "queryFn">,
  version?: unknown,
): UseQueryResult<OutputOf<Name>> {
  return useQuery<OutputOf<Name>>({ queryKey: [name, input, version], queryFn: () => call(name, input), ...options });
}

type PagedName = { [Name in OperationName]: OutputOf<Name> extends { items: unknown[] } ? Name : never }[OperationName];
export type ItemOf<Name extends PagedName> = OutputOf<Name> extends { items: (infer Item)[] } ? Item : never;

export interface Pages<Item> {
  readonly data: Item[] | undefined;
  readonly error: Error | null;
  readonly hasNextPage: boolean;
  readonly isFetchingNextPage: boolean;
  refetch(): unknown;
  fetchNextPage(): unknown;
}

interface PageOptions {
  readonly refetchInterval?: number;
  /** For a search whose calls each look at only a stretch. It goes on until something matches or nothing is left. */
  readonly skipsEmpty?: boolean;
}

/** The pages of a list that have been asked for so far, as one array. */
export function usePages<Name extends PagedName>(
  name: Name,
  input: InputOf<Name>,
  { skipsEmpty, ...options }: PageOptions = {},
): Pages<ItemOf<Name>> & { readonly answers: readonly OutputOf<Name>[] } {
  const queryKey = [name, input, "pages"];
  // Only the number of pages is kept. After Back, they are fetched again.
  const [wanted, setWanted] = useKept(`pages of ${hashKey(queryKey)}`, 1);
  const { data, error, hasNextPage, isFetchingNextPage, refetch, fetchNextPage } = useInfiniteQuery({
    queryKey,
    queryFn: async ({ pageParam: after }) =>
      (await call(name, { ...input, after })) as unknown as { items: ItemOf<Name>[]; next?: unknown },
    initialPageParam: undefined as unknown,
    getNextPageParam: (page) => page.next,
    ...options,
  });
  const fetched = data?.pages.length ?? 0;
  const isShort = hasNextPage && !error && (fetched < wanted || (skipsEmpty && data?.pages.at(-1)?.items.length === 0));
  useEffect(() => {
    if (isShort) void fetchNextPage();
  }, [isShort, fetched, fetchNextPage]);
  const items = useMemo(() => data?.pages.flatMap((page) => page.items), [data]);
  return {
    data: isShort && items?.length === 0 ? undefined : items,
    answers: (data?.pages ?? []) as unknown as OutputOf<Name>[],
    error,
    hasNextPage,
    isFetchingNextPage,
    refetch,
    fetchNextPage: () => setWanted(fetched + 1),
  };
}

/** `mutate` does nothing while an earlier call is under way. */
export function useSingleMutation<Result, Input = void>(
  options: UseMutationOptions<Result, Error, Input>,
): UseMutationResult<Result, Error, Input> {
  // `isPending` changes only with the next drawing, which a second press can beat.
  const isRunning = useRef(false);
  const mutation = useMutation({
    ...options,
    onSettled(...outcome) {
      isRunning.current = false;
      return options.onSettled?.(...outcome);
    },
  });
  const mutate: typeof mutation.mutate = (...given) => {
    if (isRunning.current) return;
    isRunning.current = true;
    mutation.mutate(...given);
  };
  return { ...mutation, mutate };
}

/** Something that changes the store. What is on screen is fetched again, since even a refusal means it was stale. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  onSuccess?: (result: Result) => void,
): UseMutationResult<Result, Error, Input> {
  return useSingleMutation({
    mutationFn: run,
    onSuccess,
    onSettled(_result, error) {
      // Fetching would fail too.
      if (!isUnreachable(error)) void queryClient.invalidateQueries();
    },
  });
}
