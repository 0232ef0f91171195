import { Button, Group, Stack, Tabs, Text } from "@mantine/core";
import { ArrowLeft } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { hasCode } from "../../lib/kernel/errors/errors.ts";
import type { Reference } from "../../lib/kernel/graft/reference.ts";
import { useCall } from "../api/queries.ts";
import { IN_ROW } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { figure } from "../parts/format.ts";
import { Facts } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Digest, Name } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";
import { referenceColumns } from "./reference-columns.tsx";

type Answer = OutputOf<"lineage">;

/** One revision, and the part of its relatives that is on show. */
interface Stop {
  readonly reference: Reference;
  readonly side: keyof Answer;
  readonly offset: number;
}

interface RelativesProps {
  readonly stop: Stop;
  readonly answer: Answer;
  readonly onMove: (change: Partial<Stop>) => void;
  readonly onOpen: (reference: Reference) => void;
}

const PAGE = 1000;

const firstStop = (reference: Reference): Stop => ({ reference, side: "sources", offset: 0 });

function Relatives({ stop: { reference, side, offset }, answer, onMove, onOpen }: RelativesProps): ReactNode {
  const { count, items } = answer[side];
  const turn = (label: string, to: number): ReactNode => (
    <Button variant="default" {...IN_ROW} disabled={to < 0 || to >= count} onClick={() => onMove({ offset: to })}>
      {label}
    </Button>
  );
  return (
    <>
      <Facts facts={{ Id: <Name>{reference.id}</Name>, Revision: <Digest whole>{reference.revision}</Digest> }} />
      <Tabs value={side} onChange={(chosen) => onMove({ side: chosen as Stop["side"], offset: 0 })}>
        <Tabs.List>
          <Tabs.Tab value="sources">Made from ({figure(answer.sources.count)})</Tabs.Tab>
          <Tabs.Tab value="derived">Derived from it ({figure(answer.derived.count)})</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel key={side} value={side}>
          <DataTable
            label={side === "sources" ? "Sources" : "Derived"}
            rows={items}
            height={340}
            empty="Nothing was declared."
            columns={[
              ...referenceColumns(onOpen),
              { title: "Link", width: 110, cell: ({ direct }) => (direct ? "Direct" : "Indirect") },
            ]}
          />
        </Tabs.Panel>
      </Tabs>
      {count > items.length && (
        <Group gap="xs">
          <Text c="dimmed" mr="auto">
            {figure(offset + 1)} to {figure(offset + items.length)} of {figure(count)}, nearest first
          </Text>
          {turn("Nearer", offset - PAGE)}
          {turn("Further", offset + PAGE)}
        </Group>
      )}
    </>
  );
}

/** `onGone` is called when a revision turns out to have been removed since it was listed. */
export function Lineage({ start, onGone }: { start: Reference; onGone: () => void }): ReactNode {
  const [trail, setTrail] = useState([firstStop(start)]);
  const [earlier, stop] = [trail.slice(0, -1), trail.at(-1) as Stop];
  const { reference, offset } = stop;
  const lineage = useCall("lineage", { store: useStore(), reference, offset, limit: PAGE });
  // The error itself would repeat the id.
  const isGone = hasCode(lineage.error, "forgotten");
  useEffect(() => {
    if (isGone) onGone();
  }, [isGone]);
  return (
    <Stack>
      {earlier.length > 0 && (
        <Group>
          <Button variant="default" {...IN_ROW} leftSection={<ArrowLeft size={15} />} onClick={() => setTrail(earlier)}>
            Back
          </Button>
        </Group>
      )}
      {isGone ? (
        <Empty>This revision has been forgotten or deleted.</Empty>
      ) : (
        <Loaded query={lineage}>
          {(answer) => (
            <Relatives
              stop={stop}
              answer={answer}
              onMove={(change) => setTrail([...earlier, { ...stop, ...change }])}
              onOpen={(next) => setTrail([...trail, firstStop(next)])}
            />
          )}
        </Loaded>
      )}
    </Stack>
  );
}
