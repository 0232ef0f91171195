import { Anchor, Switch, Text, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { useKept } from "../api/kept.ts";
import { useCall } from "../api/queries.ts";
import { DataTable } from "../parts/data-table.tsx";
import { count, figure } from "../parts/format.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { Failure, Loaded, Loading } from "../parts/states.tsx";
import { FirstRun } from "./first-run.tsx";
import { NeedBadges, NeedDetail } from "./needs.tsx";

type Attention = OutputOf<"attention">;

const POLL_MILLISECONDS = { waiting: 2000, settled: 30_000 };

function summary({ total, unexamined }: Attention, stores: number): string {
  const found = `${total > 0 ? figure(total) : "None"} of ${count(stores, "store")} ${total > 1 ? "need" : "needs"} attention`;
  return unexamined > 0 ? `${found} so far. Still looking at ${count(unexamined, "store")}.` : `${found}.`;
}

function StoreList({ stores }: { stores: readonly string[] }): ReactNode {
  const [filter, setFilter] = useKept("filter", "");
  const [onlyInNeed, setOnlyInNeed] = useKept("only in need", false);
  const { data, error, isPending, refetch } = useCall(
    "attention",
    {},
    { refetchInterval: ({ state }) => POLL_MILLISECONDS[state.data?.unexamined ? "waiting" : "settled"] },
  );
  // The order depends on the answer, and rows must not move under the pointer.
  if (isPending) return <Loading />;
  const attention = error ? undefined : data;
  const needs = new Map(attention?.stores.map(({ store, needs }) => [store, needs]));
  const isComplete = attention?.unexamined === 0 && attention.total === needs.size;
  const all = [...new Set([...needs.keys(), ...stores])];
  const rows = all.filter(
    (store) => store.toLowerCase().includes(filter.toLowerCase()) && (!onlyInNeed || needs.has(store)),
  );
  const needsOf = (store: string): ReactNode => {
    const found = needs.get(store);
    if (found) return <NeedBadges store={store} needs={found} />;
    return <Text c="dimmed">{isComplete ? "No known need" : "Not known yet"}</Text>;
  };
  return (
    <>
      <Failure error={error} retry={() => refetch()} />
      <Panel
        flush
        title="Most urgent first"
        about={attention && summary(attention, all.length)}
        actions={
          <>
            <Switch
              label="Only those in need"
              checked={onlyInNeed}
              onChange={(event) => setOnlyInNeed(event.target.checked)}
            />
            <TextInput
              type="search"
              aria-label="Filter stores"
              placeholder="Filter stores"
              leftSection={<Search size={15} />}
              value={filter}
              onChange={(event) => setFilter(event.target.value)}
            />
          </>
        }
      >
        <DataTable
          label="Stores"
          rows={rows}
          empty="No store matches."
          columns={[
            {
              title: "Store",
              width: 220,
              cell: (store) => (
                <Anchor component={Link} to={`/stores/${store}`} fw={550} className="name">
                  {store}
                </Anchor>
              ),
            },
            { title: "Needs", cell: needsOf },
            {
              title: "Most urgent",
              width: 300,
              cell: (store) =>
                needs
                  .get(store)
                  ?.slice(0, 1)
                  .map((need) => <NeedDetail key={need.kind} need={need} />),
            },
          ]}
        />
      </Panel>
      <Text c="dimmed">
        Lost content shows here once a call, a scrub or the daily pass has met it. A store’s Status page looks now.
      </Text>
    </>
  );
}

export function StoresPage(): ReactNode {
  const query = useCall(
    "listStores",
    {},
    { refetchInterval: ({ state }) => state.data?.stores.length === 0 && POLL_MILLISECONDS.waiting },
  );
  return (
    <Page title="Stores" about="Each store holds one tenant’s data. These are the ones in which you have a role.">
      <Loaded query={query}>
        {({ stores }) => (stores.length > 0 ? <StoreList stores={stores} /> : <FirstRun />)}
      </Loaded>
    </Page>
  );
}
