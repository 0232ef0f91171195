import { Button, Group, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { fieldsOf } from "../parts/action-dialog.tsx";
import { READER_ZONE, timeOf } from "../parts/dates.ts";
import type { Roots } from "./draft.tsx";

export function TimeRange({ onRange }: { onRange: (saved?: Roots["saved"]) => void }): ReactNode {
  return (
    <form
      onChange={() => onRange()}
      onSubmit={(event) => {
        event.preventDefault();
        const { from, before } = fieldsOf(event.currentTarget);
        onRange({ from: timeOf(from), before: timeOf(before) });
      }}
    >
      <Group align="end" gap="xs">
        <TextInput name="from" type="date" label="Saved on or after" />
        <TextInput name="before" type="date" label="Saved before" required withAsterisk={false} />
        <Button type="submit">Preview</Button>
      </Group>
      <Text c="dimmed" mt="xs">
        Each day starts at midnight in {READER_ZONE}. Leave the first empty for everything older.
      </Text>
    </form>
  );
}
