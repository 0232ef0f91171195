import { Group, NativeSelect, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { periodInWords, prefixInWords, splitPeriod, UNITS } from "../../lib/features/retention/words.ts";
import { type Fields, IN_ROW } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { Panel } from "../parts/layout.tsx";
import { Name } from "../parts/values.tsx";
import { useMay } from "../session/session.ts";
import { ChangeButton, type Changes } from "./change-button.tsx";
import type { Settings } from "./periods.ts";

interface Rule {
  readonly key: string;
  readonly covers: ReactNode;
  readonly from: string;
  readonly period: string | undefined;
  readonly change: ((period: string | null) => Changes) | undefined;
}

const periodOf = ({ amount, unit }: Fields): string | null => (amount ? `${amount}${unit}` : null);

function PeriodFields({ period, required }: { period?: string; required?: boolean }): ReactNode {
  const { amount, unit } = splitPeriod(period);
  const units = Object.entries(UNITS).map(([value, name]) => ({ value, label: `${name}s` }));
  return (
    <Group grow>
      <TextInput name="amount" type="number" min={1} label="Keep for" required={required} defaultValue={amount} />
      <NativeSelect name="unit" label="Unit" data={units} defaultValue={unit} />
    </Group>
  );
}

function prefixRule({ prefix, period }: Settings["prefixes"][number], index: number): Rule {
  const rule = { key: `prefix ${prefix ?? index}`, from: "When it was saved", period };
  const covers = <Name>{prefixInWords(prefix)}</Name>;
  if (prefix === undefined) return { ...rule, covers, change: undefined };
  return { ...rule, covers, change: (period) => ({ prefixes: [{ prefix, period }] }) };
}

function rulesOf({ documents, messages, prefixes }: Settings): Rule[] {
  return [
    {
      key: "documents",
      covers: "Documents",
      from: "When it finished",
      period: documents,
      change: (documents) => ({ documents }),
    },
    {
      key: "messages",
      covers: "Messages",
      from: "When it was delivered",
      period: messages,
      change: (messages) => ({ messages }),
    },
    ...prefixes.map(prefixRule),
  ];
}

function ChangeRule({ rule: { covers, period, change } }: { rule: Rule }): ReactNode {
  if (!change) return null;
  return (
    <ChangeButton
      label="Change"
      title="Change a period"
      button={IN_ROW}
      changesOf={(fields) => change(periodOf(fields))}
    >
      <Text>{covers}. Leave the number empty for no period.</Text>
      <PeriodFields period={period} />
    </ChangeButton>
  );
}

export function PeriodsPanel({ settings }: { settings: Settings }): ReactNode {
  const may = useMay();
  return (
    <Panel
      flush
      title="Periods"
      about={settings.demo && "This is a demo tenant: its documents and messages go after a day, whatever is set here."}
      actions={
        <ChangeButton
          label="Add a period"
          title="Add a period for artifacts"
          changesOf={(fields) => ({ prefixes: [{ prefix: fields.prefix ?? "", period: periodOf(fields) }] })}
        >
          <TextInput name="prefix" label="Ids that start with" placeholder="chat/" required />
          <PeriodFields required />
        </ChangeButton>
      }
    >
      <DataTable
        label="Periods"
        rows={rulesOf(settings)}
        empty="No period is set."
        columns={[
          { title: "What", cell: ({ covers }) => covers },
          { title: "Period", cell: ({ period }) => (period ? periodInWords(period) : "Kept until someone erases it") },
          { title: "Counted from", cell: ({ from }) => from },
          may("changeRetention") && {
            title: "Action",
            width: 120,
            cell: (rule) => <ChangeRule key={rule.key} rule={rule} />,
          },
        ]}
      />
    </Panel>
  );
}
