import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { withNextPage } from "../../lib/client/calls/check-pages.ts";
import { call } from "../api/transport.ts";
import { DataTable } from "../parts/data-table.tsx";
import { count, figure, words } from "../parts/format.ts";
import { Name } from "../parts/values.tsx";

type Report = OutputOf<"check">;

/** Of the store, or of one of its managed backups. */
export async function checkEveryByte(store: string, backup?: string): Promise<Report> {
  let found = await call("check", { store, backup, deep: true });
  while (found.next) {
    found = withNextPage(found, await call("check", { store, backup, deep: true, after: found.next }));
  }
  return found;
}

export function CheckReport({ report: { read, damaged, damage, lost, losses } }: { report: Report }): ReactNode {
  return (
    <>
      <Text role="status">{`${count(read, "object")} read, and ${damaged > 0 ? figure(damaged) : "none"} damaged.`}</Text>
      {damaged > 0 && (
        <DataTable
          label="Damage"
          rows={damage}
          height={300}
          empty="None is listed."
          columns={[
            { title: "Item", cell: ({ name }) => <Name>{name}</Name> },
            { title: "Fault", width: 200, cell: ({ fault }) => words(fault) },
          ]}
        />
      )}
      {lost > 0 && (
        <>
          <Text>{count(lost, "record was", "records were")} known to be lost before.</Text>
          <DataTable
            label="Known losses"
            rows={losses}
            height={300}
            empty="None is listed."
            columns={[
              { title: "Item", cell: ({ name }) => <Name>{name}</Name> },
              { title: "Kind", width: 200, cell: ({ kind }) => words(kind) },
            ]}
          />
        </>
      )}
    </>
  );
}
