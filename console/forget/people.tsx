import type { ReactNode } from "react";
import { DataTable } from "../parts/data-table.tsx";
import { count, figure } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Name } from "../parts/values.tsx";
import type { Explanation } from "../preview/groups.ts";
import type { PeopleList } from "./list-upload.tsx";

const OUTCOMES = {
  erased: "To erase",
  partly: "Partly on hold",
  held: "On hold",
  "already-erased": "Erased before",
  "nothing-found": "Nothing found",
};

export function PeopleTable(props: { named: PeopleList["people"]; people: Explanation["people"] }): ReactNode {
  const rows = props.people?.map((person, index) => ({ ...person, ...props.named[index] })) ?? [];
  const people = rows.filter(({ sameAs }) => sameAs === undefined).length;
  return (
    <Panel flush title="People in the list" about={count(people, "person", "people")}>
      <DataTable
        label="People"
        rows={rows}
        height={300}
        empty="The list names nobody."
        columns={[
          { title: "Row", width: 80, right: true, cell: ({ row }) => row },
          { title: "Person", cell: ({ identifier = "" }) => <Name>{identifier}</Name> },
          {
            title: "Outcome",
            width: 220,
            cell: ({ outcome, sameAs }) =>
              sameAs === undefined ? OUTCOMES[outcome] : `Same person as row ${rows[sameAs]?.row}`,
          },
          {
            title: "To erase",
            width: 110,
            right: true,
            cell: (row) => row.sameAs === undefined && figure(row.removed),
          },
          { title: "On hold", width: 110, right: true, cell: (row) => row.sameAs === undefined && figure(row.held) },
        ]}
      />
    </Panel>
  );
}
