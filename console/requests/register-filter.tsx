import { Group, NativeSelect, SegmentedControl } from "@mantine/core";
import type { ReactNode } from "react";
import type { RegisterQuery } from "../../lib/client/methods/register.ts";
import { REQUEST_STATUSES } from "../../lib/forget/requests/status.ts";
import { SearchForm } from "../parts/search-form.tsx";
import { statusInWords } from "./status.tsx";

const VIEWS = {
  All: {},
  Open: { open: true },
  "Due soon": { dueSoon: true, order: "due" },
  Overdue: { overdue: true, order: "due" },
  Outstanding: { outstanding: true },
} satisfies Record<string, RegisterQuery>;

/** What the reader has chosen. The server applies all of it, so it covers requests that are not on screen too. */
export interface Filter extends Pick<RegisterQuery, "kind" | "status" | "order" | "ticket"> {
  readonly view: keyof typeof VIEWS;
}

export const NO_FILTER: Filter = { view: "All" };

export function queryOf({ view, order, ...rest }: Filter): RegisterQuery {
  return { ...VIEWS[view], ...rest, ...(order && { order }) };
}

export const isNarrowed = ({ view, kind, status, ticket }: Filter): boolean =>
  view !== "All" || Boolean(kind ?? status ?? ticket);

const CHOICES = {
  kind: { "": "Any kind", forget: "Forgets", access: "Access requests" },
  status: {
    "": "Any status",
    ...Object.fromEntries(REQUEST_STATUSES.map((status) => [status, statusInWords(status)])),
  },
  order: { newest: "Newest first", oldest: "Oldest first", due: "Soonest due first" },
};

export function RegisterFilter({ filter, onChange }: { filter: Filter; onChange: (next: Filter) => void }): ReactNode {
  const select = (name: keyof typeof CHOICES, label: string, unset: string): ReactNode => (
    <NativeSelect
      aria-label={label}
      data={Object.entries(CHOICES[name]).map(([value, text]) => ({ value, label: text }))}
      value={queryOf(filter)[name] ?? unset}
      onChange={({ target }) => onChange({ ...filter, [name]: target.value || undefined })}
    />
  );
  return (
    <Group gap="xs" px="md" pb="sm">
      <SegmentedControl
        aria-label="Show"
        size="xs"
        data={Object.keys(VIEWS) as Filter["view"][]}
        value={filter.view}
        onChange={(view) => onChange({ ...filter, view })}
      />
      {select("kind", "Kind", "")}
      {select("status", "Status", "")}
      {select("order", "Order", "newest")}
      <SearchForm label="Ticket" value={filter.ticket} onSearch={(ticket) => onChange({ ...filter, ticket })} />
    </Group>
  );
}
