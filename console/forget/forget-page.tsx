import { Button, Chip, Group, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useKept } from "../api/kept.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { EarlierRequests } from "../people/history.tsx";
import { useSearch } from "../search/use-search.ts";
import { Draft, type Roots } from "./draft.tsx";
import { ListUpload, type PeopleList } from "./list-upload.tsx";
import { type NameKind, NameSearch } from "./name-search.tsx";
import { TimeRange } from "./time-range.tsx";

type Way = NameKind | "list" | "saved" | "everything";

const WAYS: Record<Way, string> = {
  subjects: "A person",
  list: "A list of people",
  ids: "An artifact",
  prefixes: "A prefix",
  streams: "A stream",
  saved: "A span of time",
  everything: "The whole store",
};

interface Chosen {
  readonly roots: Roots;
  readonly list?: PeopleList | undefined;
}

function RootsForm({ way, onChosen }: { way: Way; onChosen: (chosen?: Chosen) => void }): ReactNode {
  if (way === "list") {
    return <ListUpload onList={(list) => onChosen(list && { roots: { subjects: list.subjects }, list })} />;
  }
  if (way === "saved") return <TimeRange onRange={(saved) => onChosen(saved && { roots: { saved } })} />;
  if (way === "everything") {
    return (
      <Group gap="xs">
        <Text>Everyone’s data goes. Nobody is barred, so new data about the same people is accepted.</Text>
        <Button onClick={() => onChosen({ roots: { everything: true } })}>Preview</Button>
      </Group>
    );
  }
  return (
    <NameSearch key={way} kind={way} onName={(name) => onChosen(name ? { roots: { [way]: [name] } } : undefined)} />
  );
}

function ChosenDraft({ roots, list }: Chosen): ReactNode {
  const [first, second] = roots.subjects ?? [];
  return (
    <>
      {first && !second && <EarlierRequests who={String(first)} />}
      <Draft roots={roots} list={list} search={useSearch(roots)} />
    </>
  );
}

export function ForgetPage(): ReactNode {
  const [way, setWay] = useKept<Way>("way", "subjects");
  const [chosen, setChosen] = useState<Chosen>();
  const choose = (next: string): void => {
    setWay(next as Way);
    setChosen(undefined);
  };
  return (
    <Page title="Start a Forget" about="A Forget erases what you name, and everything that was derived from it.">
      <Panel title="What should be forgotten?">
        <Chip.Group value={way} onChange={choose}>
          <Group role="radiogroup" aria-label="What to forget" gap={6}>
            {Object.entries(WAYS).map(([value, label]) => (
              <Chip key={value} name="way" value={value}>
                {label}
              </Chip>
            ))}
          </Group>
        </Chip.Group>
        <RootsForm way={way} onChosen={setChosen} />
      </Panel>
      {chosen && <ChosenDraft key={JSON.stringify(chosen.roots)} {...chosen} />}
    </Page>
  );
}
