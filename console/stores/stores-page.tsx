import { Anchor, Badge, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { codeOf } from "../../lib/kernel/errors/errors.ts";
import { useCall } from "../api/queries.ts";
import { DataTable } from "../parts/data-table.tsx";
import { words } from "../parts/format.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";

// The table draws only the rows in view, so only those stores are asked about.
function Generation({ store }: { store: string }): ReactNode {
  return useCall("storeStatus", { store }).data?.generation;
}

function Standing({ store }: { store: string }): ReactNode {
  const { data, error } = useCall("storeStatus", { store });
  if (error) return <Badge color="red">{words(codeOf(error))}</Badge>;
  return data && (data.replacing ? <Badge>Being replaced</Badge> : <Badge color="green">Open</Badge>);
}

export function StoresPage(): ReactNode {
  const query = useCall("listStores", {});
  const [filter, setFilter] = useState("");
  return (
    <Page title="Stores" about="Each store holds one tenant’s data. These are the ones in which you have a role.">
      <Panel
        flush
        title="Your stores"
        actions={
          <TextInput
            type="search"
            aria-label="Filter stores"
            placeholder="Filter stores"
            leftSection={<Search size={15} />}
            onChange={(event) => setFilter(event.target.value.toLowerCase())}
          />
        }
      >
        <Loaded query={query}>
          {({ stores }) => (
            <DataTable
              label="Stores"
              rows={stores.filter((store) => store.toLowerCase().includes(filter))}
              empty={filter ? "No store matches." : "There is none yet. An application’s first save creates a store."}
              columns={[
                {
                  title: "Store",
                  cell: (store) => (
                    <Anchor component={Link} to={`/stores/${store}`} fw={550}>
                      {store}
                    </Anchor>
                  ),
                },
                { title: "Status", width: 240, cell: (store) => <Standing store={store} /> },
                { title: "Generation", width: 140, right: true, cell: (store) => <Generation store={store} /> },
              ]}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
