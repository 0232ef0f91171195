import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { usePages } from "../api/queries.ts";
import { PagedTable } from "../parts/data-table.tsx";
import { count } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Digest, Name } from "../parts/values.tsx";
import { ListLink } from "../preview/consequences.tsx";
import type { Request } from "./status.tsx";

/** What a Forget removed that also had inputs which survive. It is left out if there is none. */
export function Rebuildable({ request: { store, id } }: { request: Request }): ReactNode {
  const pages = usePages("listRebuildable", { store, request: id, limit: 100 });
  if (!pages.error && !pages.data?.length && !pages.hasNextPage) return null;
  return (
    <Panel
      flush
      title="What could be made again"
      about="These were removed, and some of their inputs survive. Only your application can make them again."
    >
      <PagedTable
        label="Rebuildable"
        pages={pages}
        height={320}
        empty="None so far."
        columns={[
          { title: "Key of the removed artifact", width: 320, cell: ({ key }) => <Digest whole>{key}</Digest> },
          {
            title: "Surviving inputs",
            cell: ({ key, inputs }) =>
              inputs.length === 1 ? (
                <Name>{inputs[0]?.id ?? ""}</Name>
              ) : (
                <ListLink key={key} text={count(inputs.length, "input")} rows={inputs} />
              ),
          },
        ]}
      />
      <Text c="dimmed" px="md" py="sm">
        A removed artifact’s id is not kept. Its key is the one that reads and purge calls give.
      </Text>
    </Panel>
  );
}
