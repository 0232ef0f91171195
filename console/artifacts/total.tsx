import { Anchor } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { InputOf } from "../../lib/app/api/registry.ts";
import { addUpCounts } from "../../lib/client/calls/count.ts";
import { call } from "../api/transport.ts";
import { count } from "../parts/format.ts";

/** One call counts a small store, and only the start of a large one, so the rest is counted on demand. */
export function Total({ query }: { query: InputOf<"countRevisions"> }): ReactNode {
  const [countsAll, setCountsAll] = useState(false);
  const { data, error } = useQuery({
    queryKey: ["countRevisions", query, countsAll],
    queryFn: ({ signal }) =>
      countsAll
        ? addUpCounts((after) => call("countRevisions", { ...query, after }, { signal }))
        : call("countRevisions", query),
  });
  if (error) return "The total could not be counted.";
  if (!data) return "Counting…";
  const isPartial = "next" in data && data.next !== undefined;
  const atLeast = isPartial ? "At least " : "";
  return (
    <>
      {`${atLeast}${count(data.revisions, "revision")} of ${count(data.ids, "id")}. `}
      {isPartial && (
        <Anchor component="button" underline="always" onClick={() => setCountsAll(true)}>
          Count them all
        </Anchor>
      )}
      {data.deleted
        ? ` Deleted and not listed, with bytes that a deletion pass has yet to remove: ${atLeast.toLowerCase()}${count(data.deleted, "revision")}.`
        : null}
    </>
  );
}
