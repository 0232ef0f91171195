import { Button, Group, Stack, Tabs, Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { sum } from "../../lib/kernel/common/collections.ts";
import { useKept } from "../api/kept.ts";
import { Draft } from "../forget/draft.tsx";
import { HoldsTable } from "../holds/holds-table.tsx";
import { PlaceHold } from "../holds/place-hold.tsx";
import { Page, Panel } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { SearchPanel } from "../search/search-panel.tsx";
import { useSearch } from "../search/use-search.ts";
import { useMay } from "../session/session.ts";
import { DataPanel } from "./data-panel.tsx";
import { ExportReview } from "./export-review.tsx";
import { FileAccess } from "./file-access.tsx";
import { RequestsPanel, StandingAlert } from "./history.tsx";
import { IdentifiersPanel } from "./identifiers-panel.tsx";
import { givenHits } from "./standing.ts";
import { type PersonHistory, useHistory } from "./use-history.ts";

/** `history` is absent for a caller who may read, and not see requests. */
function Person({ who, history }: { who: string; history?: PersonHistory }): ReactNode {
  const may = useMay();
  const [tab, setTab] = useState<string | null>("overview");
  const roots = { subjects: [who] };
  const search = useSearch(roots);
  return (
    <Tabs value={tab} onChange={setTab} keepMounted={false}>
      {history && <StandingAlert standing={givenHits(history.standing, search.found.data?.hits.length ?? 0)} />}
      <Group justify="space-between" my="md">
        <Tabs.List>
          <Tabs.Tab value="overview">Overview</Tabs.Tab>
          <Tabs.Tab value="export">Export their data</Tabs.Tab>
          {may("forget") && <Tabs.Tab value="erase">Erase them</Tabs.Tab>}
        </Tabs.List>
        <Group gap="xs">
          {may("requestAccess") && <FileAccess who={who} />}
          {may("placeHold") && (history?.status ?? "present") === "present" && <PlaceHold who={who} />}
        </Group>
      </Group>
      <Tabs.Panel value="overview">
        <Stack>
          {history && <RequestsPanel entries={history.entries} />}
          {may("listHolds") && (
            <Panel flush title="Holds that keep their data">
              <HoldsTable keeping={who} />
            </Panel>
          )}
          <DataPanel who={who} passes={sum(history?.entries ?? [], ({ request }) => request.results.length)} />
          <SearchPanel search={search} />
          <IdentifiersPanel who={who} history={history} />
        </Stack>
      </Tabs.Panel>
      <Tabs.Panel value="export">
        <ExportReview asked={{ who }} />
      </Tabs.Panel>
      <Tabs.Panel value="erase">
        <Stack>
          <Draft roots={roots} search={search} />
        </Stack>
      </Tabs.Panel>
    </Tabs>
  );
}

function LookedUp({ who }: { who: string }): ReactNode {
  const query = useHistory(who);
  if (!useMay()("lookUpPerson")) {
    return (
      <>
        <Text c="dimmed">
          To see whether they were erased, and their requests, you need the role request, approve or audit.
        </Text>
        <Person who={who} />
      </>
    );
  }
  return <Loaded query={query}>{(history) => <Person who={who} history={history} />}</Loaded>;
}

/** The identifier stays in memory, and so out of the address and the browser's history. */
export function PeoplePage(): ReactNode {
  const [who, setWho] = useKept<string>("person");
  const [typed, setTyped] = useState(who ?? "");
  const [lookUps, setLookUps] = useState(0);
  return (
    <Page title="People" about="What the store holds about someone, and whether they have been erased.">
      <form
        autoComplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          setWho(typed.trim() || undefined);
          setLookUps(lookUps + 1);
        }}
      >
        <Group align="end" gap="xs">
          <TextInput
            label="Email address, phone number or user id"
            description="Any one of a person’s identifiers finds the others."
            required
            withAsterisk={false}
            spellCheck={false}
            flex="0 1 460px"
            value={typed}
            onChange={({ target }) => {
              setTyped(target.value);
              // One person's record must never stand under another's name.
              setWho(undefined);
            }}
          />
          <Button type="submit">Look up</Button>
        </Group>
      </form>
      {who && <LookedUp key={lookUps} who={who} />}
    </Page>
  );
}
