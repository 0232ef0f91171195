import { Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton, PRIMARY } from "../parts/action-dialog.tsx";
import { Page, Panel } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { Preview } from "../preview/preview.tsx";
import { FilingFields, filingOf } from "../requests/filing-fields.tsx";
import { requestPath } from "../requests/status.tsx";
import { useStore } from "../session/session.ts";
import { ListUpload, type PeopleList } from "./list-upload.tsx";
import { type NameKind, NameSearch } from "./name-search.tsx";
import { EarlierRequests, PeopleTable } from "./people.tsx";

type Roots = Partial<Record<NameKind, string[]>>;

const WAYS: { value: NameKind | "list"; label: string }[] = [
  { value: "subjects", label: "A person" },
  { value: "list", label: "A list of people" },
  { value: "ids", label: "An artifact" },
  { value: "prefixes", label: "A prefix" },
  { value: "streams", label: "A stream" },
];

interface Chosen {
  readonly roots: Roots;
  readonly list?: PeopleList | undefined;
}

function FileRequest({ roots, list }: Chosen): ReactNode {
  const store = useStore();
  const navigate = useNavigate();
  return (
    <Group component="section" aria-label="Next step" className="panel decision" data-calm justify="space-between">
      <Stack gap={0}>
        <Text fw={650}>This is only a preview</Text>
        <Text c="dimmed">A request erases nothing until it is approved.</Text>
      </Stack>
      <ActionButton
        label="Request this Forget…"
        button={PRIMARY}
        title="Request this Forget"
        confirm="Send for approval"
        run={(fields, idempotencyKey) =>
          call("forget", { store, roots, rowMap: list?.rowMap, ...filingOf(fields) }, { idempotencyKey })
        }
        onDone={(request) => navigate(requestPath(request))}
      >
        <FilingFields regime={roots.subjects ? "gdpr" : "none"} />
      </ActionButton>
    </Group>
  );
}

function Draft({ roots, list }: Chosen): ReactNode {
  const preview = useCall("preview", { store: useStore(), roots }, { refetchOnWindowFocus: false });
  const [first, second] = roots.subjects ?? [];
  return (
    <Loaded query={preview}>
      {(explanation) => (
        <>
          {first && !second && <EarlierRequests who={first} />}
          {list && <PeopleTable named={list.people} people={explanation.people} />}
          <Preview explanation={explanation} />
          <FileRequest roots={roots} list={list} />
        </>
      )}
    </Loaded>
  );
}

export function ForgetPage(): ReactNode {
  const [way, setWay] = useState<NameKind | "list">("subjects");
  const [chosen, setChosen] = useState<Chosen>();
  const choose = (next: typeof way): void => {
    setWay(next);
    setChosen(undefined);
  };
  return (
    <Page title="Start a Forget" about="A Forget erases what you name, and everything that was derived from it.">
      <Panel
        title="What should be forgotten?"
        actions={<SegmentedControl aria-label="What to forget" data={WAYS} value={way} onChange={choose} />}
      >
        {way === "list" ? (
          <ListUpload onList={(list) => setChosen(list && { roots: { subjects: list.subjects }, list })} />
        ) : (
          <NameSearch
            key={way}
            kind={way}
            onName={(name) => setChosen(name ? { roots: { [way]: [name] } } : undefined)}
          />
        )}
      </Panel>
      {chosen && <Draft {...chosen} />}
    </Page>
  );
}
