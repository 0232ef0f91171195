import { type ComboboxItem, type OptionsFilter, Select } from "@mantine/core";
import { Database } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { useCall } from "../api/queries.ts";
import { figure } from "../parts/format.ts";

const MOST_SHOWN = 50;

/** Thousands of options would be slow to draw, so a line above the first few says how many there are. */
const firstMatches: OptionsFilter = ({ options, search }) => {
  const text = search.trim().toLowerCase();
  const matches = (options as ComboboxItem[]).filter(({ label }) => label.toLowerCase().includes(text));
  if (matches.length <= MOST_SHOWN) return matches;
  const group = `${MOST_SHOWN} of ${figure(matches.length)} stores. Type to find another.`;
  return [{ group, items: matches.slice(0, MOST_SHOWN) }];
};

export function StoreChoice({ store }: { store: string }): ReactNode {
  const navigate = useNavigate();
  const { data, error } = useCall("listStores", {});
  return (
    <Select
      aria-label="Store"
      className="store-choice"
      leftSection={<Database size={15} />}
      searchable
      filter={firstMatches}
      nothingFoundMessage={error ? "The stores could not be listed." : "No store of yours has that in its name."}
      withScrollArea={false}
      allowDeselect={false}
      data={[...new Set([store, ...(data?.stores ?? [])])]}
      value={store}
      onFocus={(event) => event.target.select()}
      onChange={(chosen) => navigate(`/stores/${chosen}`)}
    />
  );
}
