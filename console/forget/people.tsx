import { Alert, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { unattributedInWords } from "../../lib/features/receipts/statements.ts";
import { unattributedLeftBy } from "../../lib/forget/requests/counts.ts";
import { useCall } from "../api/queries.ts";
import { DataTable } from "../parts/data-table.tsx";
import { count, figure, words } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Failure } from "../parts/states.tsx";
import { Day, Name } from "../parts/values.tsx";
import type { Explanation } from "../preview/groups.ts";
import { RequestLink, Status } from "../requests/status.tsx";
import { useStore } from "../session/session.ts";
import type { PeopleList } from "./list-upload.tsx";

const OUTCOMES = {
  erased: "To erase",
  partly: "Partly on hold",
  held: "On hold",
  "already-erased": "Erased before",
  "nothing-found": "Nothing found",
};

const STANDINGS = {
  present: "This person was named before",
  unknown: "This identifier was named before",
  erased: "This person has been erased",
  "not-found": "An earlier erasure found nobody by this identifier",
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

/** Answers "did you erase me?", and shows a request that already exists before a second is made. */
export function EarlierRequests({ who }: { who: string }): ReactNode {
  const { data, error } = useCall("lookUpPerson", { store: useStore(), who });
  const isBarred = data?.status === "erased" || data?.status === "not-found";
  if (!data || (data.entries.length === 0 && !isBarred)) return <Failure error={error} />;
  return (
    <Alert color="blue" title={STANDINGS[data.status]}>
      {data.entries.map(({ request, receivedAt }) => (
        <Group key={request.id} gap="sm">
          <RequestLink request={request} />
          {words(request.kind)}
          <Day at={receivedAt} />
          <Status request={request} />
          {unattributedLeftBy(request) > 0 && <span>It left {unattributedInWords(unattributedLeftBy(request))}.</span>}
        </Group>
      ))}
    </Alert>
  );
}
