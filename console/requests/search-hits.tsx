import { Button, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { searchMethods } from "../../lib/client/methods/searching.ts";
import { termsInWords } from "../../lib/features/search/vocabulary.ts";
import { useAction } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { count } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { Findings } from "../search/findings.tsx";
import { useMay } from "../session/session.ts";
import type { Request } from "./status.tsx";

export const NO_HITS: ReadonlySet<string> = new Set();

interface HitsProps {
  readonly request: Request;
  /** The keys of the hits that are ticked, and not yet added. */
  readonly ticked: ReadonlySet<string>;
  readonly onTick: (keys: ReadonlySet<string>) => void;
  readonly onAdded: (request: Request) => void;
}

/** What a request's search found. Until the first approval, an approver chooses which hits go too. */
export function SearchHits({ request, ticked, onTick, onAdded }: HitsProps): ReactNode {
  const { store, id, kind, status, results, preview, search } = request;
  const may = useMay();
  const methods = searchMethods(call, store);
  const found = useQuery({
    queryKey: ["hits", id, status, preview?.effect],
    queryFn: () => methods.found(id),
    enabled: search !== undefined && may("listHits"),
    refetchOnWindowFocus: false,
  });
  const add = useAction(
    () => methods.includeHits(id, [...ticked]),
    (widened) => {
      onTick(NO_HITS);
      onAdded(widened);
    },
  );
  if (!search) return null;
  const mayAdd = kind === "forget" && status === "awaiting" && results.length === 0 && may("includeHits");
  return (
    <Panel
      title="Search for undeclared copies"
      about={mayAdd && may("listHits") && "A hit goes only if you add it. What derives from it then goes too."}
      actions={
        mayAdd &&
        ticked.size > 0 && (
          <Button loading={add.isPending} onClick={() => add.mutate()}>
            Add {count(ticked.size, "hit")} to the request
          </Button>
        )
      }
    >
      <Failure error={add.error} />
      {may("listHits") ? (
        <Loaded query={found}>
          {(shown) => (
            <Findings
              found={shown}
              choice={mayAdd ? { keys: ticked, offers: () => true, onChange: onTick } : undefined}
            />
          )}
        </Loaded>
      ) : (
        <Text>
          A search for {termsInWords(search)} had {count(search.hits, "hit")}.
          {search.hits > 0 && " This request may leave some of them. Seeing and choosing them needs the role read too."}
        </Text>
      )}
    </Panel>
  );
}
