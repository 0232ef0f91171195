import { Button, Switch, TextInput } from "@mantine/core";
import { Search, X } from "lucide-react";
import { lazy, type ReactNode, Suspense, useDeferredValue, useMemo, useState } from "react";
import { useKept } from "../api/kept.ts";
import { count, figure } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Loading } from "../parts/states.tsx";
import { groupItems, type Item, labelOf } from "./groups.ts";
import { ItemTable } from "./item-table.tsx";

const EffectGraph = lazy(() => import("./effect-graph.tsx"));

/** The graph and the table. Choosing a box in the one narrows the other. */
export function Reach({ items }: { items: readonly Item[] }): ReactNode {
  const added = useMemo(() => items.filter((item) => item.added).length, [items]);
  const [showsAll, setShowsAll] = useKept("all items", false);
  const [chosen, setChosen] = useState<string>();
  const [search, setSearch] = useKept("item search", "");
  const wanted = useDeferredValue(search.trim().toLowerCase());
  const onlyAdded = added > 0 && !showsAll;
  const grouping = useMemo(() => groupItems(items, (item) => !onlyAdded || item.added), [items, onlyAdded]);
  const group = grouping.groups.find(({ key }) => key === chosen);
  const rows = useMemo(() => {
    const members = group && new Set(group.members);
    return items.filter(
      (item, index) =>
        (members ? members.has(index) : !onlyAdded || item.added) && labelOf(item).toLowerCase().includes(wanted),
    );
  }, [items, group, onlyAdded, wanted]);
  return (
    <>
      <Panel
        flush
        title={onlyAdded ? "The addition" : "How it spreads"}
        about="An arrow leads to what was made from it. Choose a box to list its items."
        actions={
          added > 0 && (
            <Switch
              label="Include what was approved before"
              checked={showsAll}
              onChange={(event) => setShowsAll(event.target.checked)}
            />
          )
        }
      >
        <Suspense fallback={<Loading />}>
          <EffectGraph key={`${onlyAdded} ${items.length}`} grouping={grouping} chosen={chosen} onChoose={setChosen} />
        </Suspense>
      </Panel>
      <Panel
        flush
        title={onlyAdded ? "Added since the last approval" : "What goes, and why"}
        about={<span role="status">{`${figure(rows.length)} of ${count(items.length, "item")}`}</span>}
        actions={
          <>
            {group && (
              <Button variant="light" rightSection={<X size={14} />} maw={260} onClick={() => setChosen(undefined)}>
                Only {group.label}
              </Button>
            )}
            <TextInput
              type="search"
              aria-label="Filter items"
              placeholder="Filter items"
              autoComplete="off"
              leftSection={<Search size={15} />}
              value={search}
              onChange={(event) => setSearch(event.target.value)}
            />
          </>
        }
      >
        <ItemTable label="Items" rows={rows} items={items} />
      </Panel>
    </>
  );
}
