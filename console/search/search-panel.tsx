import { Button, Group, Text, Textarea } from "@mantine/core";
import type { ReactNode } from "react";
import { fieldsOf } from "../parts/action-dialog.tsx";
import { Panel } from "../parts/layout.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { useMay } from "../session/session.ts";
import { Findings } from "./findings.tsx";
import type { Search } from "./use-search.ts";

const TITLE = "Undeclared copies";
const ABOUT = "An erasure follows what was declared. A search finds the rest, such as an address pasted into a note.";

const linesOf = (text = ""): string[] => text.split("\n").flatMap((line) => line.trim() || []);

/** With `offersChoice`, hits can be ticked, for a Forget that is being drafted. */
export function SearchPanel({ search, offersChoice }: { search: Search; offersChoice?: boolean }): ReactNode {
  const { run, found, choice, namesPeople } = search;
  if (!useMay()("find")) {
    return <Text c="dimmed">Someone with the role read can also search for copies that nobody declared.</Text>;
  }
  return (
    <Panel title={TITLE} about={ABOUT}>
      <form
        autoComplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          run.mutate(linesOf(fieldsOf(event.currentTarget).texts));
        }}
      >
        <Group align="end" gap="xs">
          <Textarea
            name="texts"
            defaultValue={run.variables?.join("\n")}
            label={namesPeople ? "Other text to look for" : "Text to look for"}
            description={`One on each line, such as a full name.${namesPeople ? " Identifiers are looked for anyway." : ""}`}
            required={!namesPeople}
            withAsterisk={false}
            spellCheck={false}
            rows={2}
            flex="0 1 460px"
          />
          <Button type="submit" variant="default" loading={run.isPending}>
            Search the store
          </Button>
        </Group>
      </form>
      {run.isPending && <Text role="status">Reading the whole store. A large one takes minutes.</Text>}
      <Failure error={run.error} />
      {run.isSuccess && (
        <Loaded query={found}>{(data) => <Findings found={data} choice={offersChoice ? choice : undefined} />}</Loaded>
      )}
    </Panel>
  );
}
