import { Badge, Group, Modal, NativeSelect, Switch } from "@mantine/core";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Reference } from "../../lib/kernel/graft/reference.ts";
import { useKept } from "../api/kept.ts";
import { type ItemOf, queryClient, useCall, usePages } from "../api/queries.ts";
import { PagedTable } from "../parts/data-table.tsx";
import { size } from "../parts/format.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { SearchForm } from "../parts/search-form.tsx";
import { When } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";
import { Lineage } from "./lineage.tsx";
import { referenceColumns } from "./reference-columns.tsx";
import { Total } from "./total.tsx";

const MATCHES = [
  { value: "contains", label: "Id contains" },
  { value: "prefix", label: "Id starts with, in this case" },
];

const GENERATION_POLL_MILLISECONDS = 5000;

const fetchAgain = (): void => void queryClient.invalidateQueries();

/** A Forget ends the generation, so a new one means that an id on screen may have been forgotten. */
function useFetchAgainAfterForget(store: string): void {
  const generation = useCall("storeStatus", { store }, { refetchInterval: GENERATION_POLL_MILLISECONDS }).data
    ?.generation;
  const shown = useRef(generation);
  useEffect(() => {
    if (shown.current !== undefined && shown.current !== generation) fetchAgain();
    shown.current = generation;
  }, [generation]);
}

function State({
  item: { lost, current, superseded },
  isMarked,
}: {
  item: ItemOf<"listRevisions">;
  isMarked: boolean;
}): ReactNode {
  return (
    <Group gap={4}>
      {current && <Badge color="green">Latest</Badge>}
      {superseded ? "A later one was removed" : isMarked && !current && "Earlier"}
      {lost && <Badge color="red">Lost</Badge>}
    </Group>
  );
}

export function ArtifactsPage(): ReactNode {
  const store = useStore();
  const [text, setText] = useKept<string>("search");
  const [match, setMatch] = useKept("match", "contains");
  const [onlyLoose, setOnlyLoose] = useKept("only unattributed", false);
  const [internal, setInternal] = useKept("internal", false);
  const [opened, setOpened] = useState<Reference>();
  const query = { store, internal, [match]: text };
  const pages = usePages(
    onlyLoose ? "listUnattributed" : "listRevisions",
    onlyLoose ? { store } : { ...query, markCurrent: true },
    { skipsEmpty: true },
  );
  useFetchAgainAfterForget(store);
  return (
    <Page title="Artifacts" about="What the store holds, and what each thing was made from. Contents are never shown.">
      <Panel
        flush
        title="Revisions"
        about={
          onlyLoose ? (
            "Erasing a person never reaches these, so undeclared copies hide here."
          ) : (
            <Total key={JSON.stringify(query)} query={query} />
          )
        }
        actions={
          !onlyLoose && (
            <>
              <NativeSelect
                aria-label="How to match"
                data={MATCHES}
                value={match}
                onChange={(event) => setMatch(event.target.value)}
              />
              <SearchForm label="Part of an id" value={text} onSearch={setText} />
            </>
          )
        }
      >
        <Group px="md" pb="sm">
          <Switch
            label="Only with no known person or source"
            checked={onlyLoose}
            onChange={(event) => setOnlyLoose(event.target.checked)}
          />
          {!onlyLoose && (
            <Switch
              label="Include Forgetgate’s own records"
              checked={internal}
              onChange={(event) => setInternal(event.target.checked)}
            />
          )}
        </Group>
        <PagedTable
          label="Revisions"
          pages={pages}
          empty={
            text || onlyLoose
              ? "Nothing matches."
              : internal
                ? "This store holds no artifact."
                : "This store holds no artifact, apart from any of Forgetgate’s own, such as documents and people."
          }
          columns={[
            ...referenceColumns(setOpened),
            { title: "State", width: 130, cell: (item) => <State item={item} isMarked={!onlyLoose} /> },
            { title: "Size", width: 110, right: true, cell: (item) => size(item.size) },
            { title: "Saved", width: 220, cell: ({ savedAt }) => <When at={savedAt} /> },
          ]}
        />
      </Panel>
      <Modal opened={opened !== undefined} onClose={() => setOpened(undefined)} title="Lineage" size="xl">
        {opened && <Lineage start={opened} onGone={fetchAgain} />}
      </Modal>
    </Page>
  );
}
