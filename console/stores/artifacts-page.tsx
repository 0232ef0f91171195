import { Anchor, Modal, Stack, Switch, Tabs } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import type { Reference } from "../../lib/kernel/graft/reference.ts";
import { useCall, usePages } from "../api/queries.ts";
import { type Column, DataTable, PagedTable } from "../parts/data-table.tsx";
import { figure, size } from "../parts/format.ts";
import { Facts, Page, Panel } from "../parts/layout.tsx";
import { SearchForm } from "../parts/search-form.tsx";
import { Loaded } from "../parts/states.tsx";
import { Digest, Name, When } from "../parts/values.tsx";
import { labelOf } from "../preview/groups.ts";
import { useStore } from "../session/session.ts";

type Open = (reference: Reference) => void;

function referenceColumns(open: Open): Column<Reference>[] {
  return [
    {
      title: "Id",
      cell: ({ id, revision }) => (
        <Anchor component="button" title={id} onClick={() => open({ id, revision })}>
          <Name>{labelOf({ kind: "revision", name: id })}</Name>
        </Anchor>
      ),
    },
    { title: "Revision", width: 140, cell: ({ revision }) => <Digest>{revision}</Digest> },
  ];
}

function Lineage({ reference, open }: { reference: Reference; open: Open }): ReactNode {
  const lineage = useCall("lineage", { store: useStore(), reference });
  const table = (label: string, { count, items }: OutputOf<"lineage">["sources"]): ReactNode => (
    <Tabs.Panel value={label}>
      <DataTable
        label={label}
        rows={items}
        height={340}
        empty="Nothing was declared."
        columns={[
          ...referenceColumns(open),
          {
            title: count > items.length ? `Nearest ${figure(items.length)}` : "Link",
            width: 130,
            cell: ({ direct }) => (direct ? "Direct" : "Indirect"),
          },
        ]}
      />
    </Tabs.Panel>
  );
  return (
    <Stack>
      <Facts facts={{ Id: <Name>{reference.id}</Name>, Revision: <Digest whole>{reference.revision}</Digest> }} />
      <Loaded query={lineage}>
        {({ sources, derived }) => (
          <Tabs defaultValue="Sources">
            <Tabs.List>
              <Tabs.Tab value="Sources">Made from ({figure(sources.count)})</Tabs.Tab>
              <Tabs.Tab value="Derived">Derived from it ({figure(derived.count)})</Tabs.Tab>
            </Tabs.List>
            {table("Sources", sources)}
            {table("Derived", derived)}
          </Tabs>
        )}
      </Loaded>
    </Stack>
  );
}

export function ArtifactsPage(): ReactNode {
  const store = useStore();
  const [prefix, setPrefix] = useState<string>();
  const [onlyLoose, setOnlyLoose] = useState(false);
  const [opened, setOpened] = useState<Reference>();
  const pages = usePages(onlyLoose ? "listUnattributed" : "listRevisions", onlyLoose ? { store } : { store, prefix });
  return (
    <Page title="Artifacts" about="What the store holds, and what each thing was made from. Contents are never shown.">
      <Panel
        flush
        title="Revisions"
        about={onlyLoose && "Erasing a person never reaches these, so undeclared copies hide here."}
        actions={
          <>
            <Switch
              mr="sm"
              label="Only with no known person or source"
              onChange={(event) => {
                setOnlyLoose(event.target.checked);
                setPrefix(undefined);
              }}
            />
            {!onlyLoose && <SearchForm label="Id starts with" onSearch={setPrefix} />}
          </>
        }
      >
        <PagedTable
          label="Revisions"
          pages={pages}
          empty={prefix || onlyLoose ? "Nothing matches." : "This store holds no artifact."}
          columns={[
            ...referenceColumns(setOpened),
            {
              title: "State",
              width: 130,
              cell: ({ lost, superseded }) => (lost ? "Lost" : superseded && "Superseded"),
            },
            { title: "Size", width: 120, right: true, cell: (item) => size(item.size) },
            { title: "Saved", width: 190, cell: ({ savedAt }) => <When at={savedAt} /> },
          ]}
        />
      </Panel>
      <Modal opened={opened !== undefined} onClose={() => setOpened(undefined)} title="Lineage" size="xl">
        {opened && <Lineage reference={opened} open={setOpened} />}
      </Modal>
    </Page>
  );
}
