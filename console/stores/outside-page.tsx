import { Badge, Switch, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { useCall, usePages } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton, IN_ROW } from "../parts/action-dialog.tsx";
import { DataTable, PagedTable } from "../parts/data-table.tsx";
import { words } from "../parts/format.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { Name, When } from "../parts/values.tsx";
import { RequestLink } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";
import { copyInWords, type OutsideCopy } from "./outside-words.ts";

type Destination = OutputOf<"listDestinations">["destinations"][number];

function howErased({ kind, origin, queue }: Destination): string {
  if (kind === "manual") return "By hand";
  return kind === "queue" ? `By a message to the queue ${queue}` : `By a call to ${origin ?? "a URL that was lost"}`;
}

function Standing({ kind, failure, acknowledged }: Destination): ReactNode {
  if (failure) return <Badge color="red">{words(failure.code)}</Badge>;
  if (kind === "manual") return "Each Forget adds a task below";
  return acknowledged ? <Badge color="green">Confirmed up to generation {acknowledged}</Badge> : "Not called yet";
}

function MarkDestroyed({ copy }: { copy: OutsideCopy }): ReactNode {
  const store = useStore();
  return (
    <ActionButton
      label="Mark destroyed"
      button={IN_ROW}
      title="Has this copy been destroyed?"
      confirm="It has been destroyed"
      run={() => call("markCopyDestroyed", { store, copy: copy.id })}
    >
      <Text>{copyInWords(copy)}. Forgetgate cannot check this, and records it as your statement.</Text>
    </ActionButton>
  );
}

export function OutsidePage(): ReactNode {
  const store = useStore();
  const may = useMay();
  const [showsAll, setShowsAll] = useState(false);
  const systems = useCall("listDestinations", { store });
  const copies = usePages("listCopies", { store, show: showsAll ? "all" : "outstanding" });
  return (
    <Page title="Outside copies" about="Data that has left the store. Receipts list whatever is still outstanding.">
      <Panel flush title="Systems that keep copies">
        <Loaded query={systems}>
          {({ destinations }) => (
            <DataTable
              label="Systems"
              rows={destinations}
              empty="None is registered."
              columns={[
                { title: "System", cell: ({ name }) => <Name>{name}</Name> },
                { title: "Erased", cell: howErased },
                { title: "Standing", cell: (destination) => <Standing {...destination} /> },
              ]}
            />
          )}
        </Loaded>
      </Panel>
      <Panel
        flush
        title="Exports and tasks"
        actions={<Switch label="Include destroyed ones" onChange={(event) => setShowsAll(event.target.checked)} />}
      >
        <PagedTable
          label="Copies"
          pages={copies}
          empty="Nothing is outstanding."
          columns={[
            { title: "Copy", cell: copyInWords },
            { title: "Since", width: 180, cell: ({ at }) => <When at={at} /> },
            {
              title: "Request",
              width: 110,
              cell: ({ request }) => request && <RequestLink request={{ store, id: request }} />,
            },
            {
              title: "Status",
              width: 130,
              cell: ({ destroyed }) =>
                destroyed ? <Badge color="green">Destroyed</Badge> : <Badge color="yellow">Outstanding</Badge>,
            },
            may("markCopyDestroyed") && {
              title: "Action",
              width: 160,
              cell: (copy) => !copy.destroyed && <MarkDestroyed key={copy.id} copy={copy} />,
            },
          ]}
        />
      </Panel>
    </Page>
  );
}
