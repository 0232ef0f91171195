import { Group, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { collect } from "../../lib/client/calls/pages.ts";
import { type StaffEntry, staffMethods } from "../../lib/client/methods/staff.ts";
import { PRINCIPAL, withoutSession } from "../../lib/features/staff/vocabulary.ts";
import { useKept } from "../api/kept.ts";
import { call } from "../api/transport.ts";
import { ActionButton, IN_ROW } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { Panel } from "../parts/layout.tsx";
import { SearchForm } from "../parts/search-form.tsx";
import { Loaded } from "../parts/states.tsx";
import { Digest, Name } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";

const methods = staffMethods(call);

/** The directory by name, and then the actors of the store's latest requests who are not in it. */
async function everyone(store: string): Promise<StaffEntry[]> {
  const [entries, { items }] = await Promise.all([
    collect(methods.staff()),
    call("listRequests", { store, limit: 200 }),
  ]);
  const actors = items.flatMap(({ requestedBy, approval, endedBy }) => [
    requestedBy,
    approval?.by ?? "",
    endedBy ?? "",
  ]);
  const unnamed = new Set(actors.filter((id) => PRINCIPAL.test(id)).map(withoutSession));
  for (const { principal } of entries) unnamed.delete(principal);
  return [
    ...entries.sort((a, b) => Number(!a.name) - Number(!b.name) || (a.name ?? "").localeCompare(b.name ?? "")),
    ...[...unnamed].map((principal) => ({ principal, erased: false })),
  ];
}

function sourceInWords({ source, erased }: StaffEntry): string {
  if (source) return source === "owner" ? "Set by an owner" : "From their sign-in";
  return erased ? "Erased" : "Never recorded";
}

/** With no `entry`, it asks whose name it is. */
function NameButton({ entry }: { entry?: StaffEntry }): ReactNode {
  return (
    <ActionButton
      label={entry ? "Set name" : "Name someone"}
      button={entry && IN_ROW}
      title="Set a name"
      confirm="Save"
      run={({ principal = entry?.principal ?? "", name = "" }) => methods.nameStaff(principal.trim(), name)}
    >
      {!entry && (
        <TextInput name="principal" label="Principal id" description="As “forgetgate whoami” gives it." required />
      )}
      <TextInput
        name="name"
        label="Name"
        description="It stands before the name in their token."
        defaultValue={entry?.name}
        required
      />
    </ActionButton>
  );
}

function EraseButton({ principal, name }: { principal: string; name: string }): ReactNode {
  return (
    <ActionButton
      label="Erase name"
      button={IN_ROW}
      title="Erase this name?"
      confirm="Erase the name"
      irreversible={{ word: "erase", warning: "Signing in will not record it again. Only an owner can set a new one." }}
      run={() => methods.eraseStaff(principal)}
    >
      <Text>
        Records in every store will show an opaque id in place of <Name>{name}</Name>. Their roles do not change.
      </Text>
    </ActionButton>
  );
}

export function StaffPanel(): ReactNode {
  const store = useStore();
  const staff = useQuery({ queryKey: ["staff", store], queryFn: () => everyone(store) });
  const [wanted, setWanted] = useKept<string>("staff search");
  const isWanted = ({ principal, name = "" }: StaffEntry): boolean =>
    `${principal} ${name}`.toLowerCase().includes(wanted?.trim().toLowerCase() ?? "");
  return (
    <Panel
      flush
      title="Staff names"
      about="For every store. Records keep only ids, so erasing a name here removes it everywhere."
      actions={
        <>
          <SearchForm label="Name or id" value={wanted} onSearch={setWanted} />
          <NameButton />
        </>
      }
    >
      <Loaded query={staff}>
        {(entries) => (
          <DataTable
            label="Staff"
            rows={entries.filter(isWanted)}
            empty={wanted ? "Nobody matches." : "Nobody has a name yet."}
            columns={[
              { title: "Name", cell: ({ name }) => name && <Name>{name}</Name> },
              { title: "Principal id", width: 240, cell: ({ principal }) => <Digest whole>{principal}</Digest> },
              { title: "Source", width: 170, cell: sourceInWords },
              {
                title: "Actions",
                width: 220,
                cell: (entry) => (
                  <Group key={entry.principal} gap="xs">
                    <NameButton entry={entry} />
                    {entry.name && <EraseButton principal={entry.principal} name={entry.name} />}
                  </Group>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
