import { Autocomplete, Button, Group } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { useCall } from "../api/queries.ts";
import { useMay, useStore } from "../session/session.ts";

export type NameKind = "subjects" | "ids" | "prefixes" | "streams";

const FIELDS: Record<NameKind, { label: string; description: string }> = {
  subjects: { label: "Email address or user id", description: "Any one of a person’s identifiers finds the others." },
  ids: { label: "Artifact id", description: "Every revision of the id is erased, with all that derives from it." },
  prefixes: {
    label: "Start of the ids",
    description: "Every id that starts with it is erased. chat/1 also matches chat/10, and chat/1/ does not.",
  },
  streams: { label: "Stream name", description: "The stream’s whole history of decisions is erased." },
};

const SUGGESTIONS = 8;
const TYPING_MILLISECONDS = 200;

/** People are kept as keyed hashes, so only ids and streams can be suggested, and only to a reader. */
function useSuggestions(kind: NameKind, typed: string): string[] {
  const [prefix] = useDebouncedValue(typed, TYPING_MILLISECONDS);
  const query = { store: useStore(), prefix, limit: SUGGESTIONS };
  const isWanted = useMay()("listRevisions") && prefix !== "";
  const ids = useCall("listRevisions", query, { enabled: isWanted && kind === "ids" });
  const streams = useCall("listStreams", query, { enabled: isWanted && kind === "streams" });
  return [...new Set(ids.data?.items.map(({ id }) => id) ?? streams.data?.items.map(({ stream }) => stream))];
}

export function NameSearch({ kind, onName }: { kind: NameKind; onName: (name?: string) => void }): ReactNode {
  const [typed, setTyped] = useState("");
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onName(typed);
      }}
    >
      <Group align="end" gap="xs">
        <Autocomplete
          {...FIELDS[kind]}
          required
          withAsterisk={false}
          withScrollArea={false}
          flex="0 1 460px"
          data={useSuggestions(kind, typed)}
          value={typed}
          onChange={(text) => {
            setTyped(text);
            onName();
          }}
        />
        <Button type="submit">Preview</Button>
      </Group>
    </form>
  );
}
