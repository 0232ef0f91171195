import { Button, Group, NativeSelect, Switch, TextInput } from "@mantine/core";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { InputOf } from "../../lib/app/api/registry.ts";
import { EVENT_KINDS, EVENT_LABELS, type EventKind } from "../../lib/features/history/vocabulary.ts";
import { timeOf } from "../parts/dates.ts";
import { Principal } from "../parts/principal.tsx";

/** As the inputs hold them. An empty text filters nothing. */
export interface Choices {
  readonly kind: EventKind | "";
  readonly firstDay: string;
  readonly lastDay: string;
  readonly by: string;
  readonly newGenerations: boolean;
}

export const NO_CHOICES: Choices = { kind: "", firstDay: "", lastDay: "", by: "", newGenerations: false };

const KINDS = [
  { value: "", label: "Every kind" },
  ...EVENT_KINDS.map((value) => ({ value, label: EVENT_LABELS[value] })),
];

/** The start of one of the reader's days, or of a later one. A year that is still being typed lies before 1970. */
function startOf(day: string, daysLater = 0): number | undefined {
  const moment = new Date(timeOf(day) ?? Number.NaN);
  const time = moment.setDate(moment.getDate() + daysLater);
  return Number.isNaN(time) ? undefined : Math.max(time, 0);
}

export function filterOf({
  kind,
  firstDay,
  lastDay,
  by,
  newGenerations,
}: Choices): Omit<InputOf<"listEvents">, "store"> {
  const kinds = kind ? [kind] : undefined;
  return { kinds, from: startOf(firstDay), before: startOf(lastDay, 1), by: by || undefined, newGenerations };
}

export function EventFilters(props: { choices: Choices; onChange: (changes: Partial<Choices>) => void }): ReactNode {
  const { choices, onChange } = props;
  return (
    <Group px="md" pb="sm" gap="sm" align="end">
      <NativeSelect
        label="Kind"
        data={KINDS}
        value={choices.kind}
        onChange={(event) => onChange({ kind: event.target.value as Choices["kind"] })}
      />
      <TextInput
        type="date"
        label="First day"
        value={choices.firstDay}
        onChange={(event) => onChange({ firstDay: event.target.value })}
      />
      <TextInput
        type="date"
        label="Last day"
        value={choices.lastDay}
        onChange={(event) => onChange({ lastDay: event.target.value })}
      />
      <Switch
        label="Only new generations"
        mb={8}
        checked={choices.newGenerations}
        onChange={(event) => onChange({ newGenerations: event.target.checked })}
      />
      {choices.by && (
        <Button variant="light" rightSection={<X size={14} />} onClick={() => onChange({ by: "" })}>
          <span>
            Only by <Principal id={choices.by} />
          </span>
        </Button>
      )}
    </Group>
  );
}
