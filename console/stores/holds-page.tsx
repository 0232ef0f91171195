import { NativeSelect, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton, IN_ROW, PRIMARY } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { Facts, Page, Panel } from "../parts/layout.tsx";
import { Principal } from "../parts/principal.tsx";
import { SearchForm } from "../parts/search-form.tsx";
import { Loaded } from "../parts/states.tsx";
import { Digest, Name, When } from "../parts/values.tsx";
import { labelOf } from "../preview/groups.ts";
import { useMay, useStore } from "../session/session.ts";

type Hold = OutputOf<"listHolds">["holds"][number];

const SCOPES: Record<Hold["scope"], string> = { subject: "A person", id: "An artifact", store: "The whole store" };

function targetOf({ target }: Hold): ReactNode {
  return target && <Name>{labelOf({ kind: "revision", name: target })}</Name>;
}

function PlaceHold(): ReactNode {
  const store = useStore();
  const [scope, setScope] = useState("subject");
  return (
    <ActionButton
      label="Place a hold"
      button={PRIMARY}
      title="Place a legal hold"
      confirm="Place the hold"
      run={({ name = "" }, idempotencyKey) => {
        const named = scope === "id" ? { id: name } : { subject: name };
        return call(
          "placeHold",
          { store, target: scope === "store" ? { everything: true } : named },
          { idempotencyKey },
        );
      }}
    >
      <NativeSelect
        label="What to keep"
        data={Object.entries(SCOPES).map(([value, label]) => ({ value, label }))}
        value={scope}
        onChange={(event) => setScope(event.target.value)}
      />
      {scope !== "store" && (
        <TextInput name="name" required label={scope === "id" ? "Artifact id" : "Email address or user id"} />
      )}
    </ActionButton>
  );
}

function ReleaseHold({ hold }: { hold: Hold }): ReactNode {
  const store = useStore();
  return (
    <ActionButton
      label="Release"
      button={IN_ROW}
      title="Release this hold?"
      confirm="Release the hold"
      irreversible={{
        word: "release",
        warning: "Approved requests and retention periods that waited for this hold erase its data at once.",
      }}
      run={() => call("releaseHold", { store, hold: hold.id })}
    >
      <Facts
        facts={{
          Hold: <Digest whole>{hold.id}</Digest>,
          Keeps: SCOPES[hold.scope],
          Which: targetOf(hold),
          Placed: <When at={hold.at} />,
        }}
      />
    </ActionButton>
  );
}

export function HoldsPage(): ReactNode {
  const may = useMay();
  const [subject, setSubject] = useState<string>();
  const query = useCall("listHolds", { store: useStore(), subject });
  return (
    <Page
      title="Legal holds"
      about="Held data, and what it was made from, stays through any Forget until the hold is released."
      actions={may("placeHold") && <PlaceHold />}
    >
      <Panel flush title="In force" actions={<SearchForm label="Person" onSearch={setSubject} />}>
        <Loaded query={query}>
          {({ holds }) => (
            <DataTable
              label="Holds"
              rows={holds}
              empty={subject ? "No hold names this person." : "No hold is in force."}
              columns={[
                { title: "Hold", cell: ({ id }) => <Digest whole>{id}</Digest> },
                { title: "Keeps", width: 150, cell: ({ scope }) => SCOPES[scope] },
                { title: "Which", cell: targetOf },
                { title: "Placed", width: 180, cell: ({ at }) => <When at={at} /> },
                { title: "By", width: 130, cell: ({ by }) => <Principal id={by} /> },
                may("releaseHold") && {
                  title: "Action",
                  width: 110,
                  cell: (hold) => <ReleaseHold key={hold.id} hold={hold} />,
                },
              ]}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
