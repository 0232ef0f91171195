import { Badge, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton, IN_ROW } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { figure, words } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { Name, When } from "../parts/values.tsx";
import { LIST_REFRESH, RequestLink } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";

type Destination = OutputOf<"listDestinations">["destinations"][number];

const REQUESTS_SHOWN = 3;

function howErased({ kind, origin, queue, deferred, identifiers }: Destination): string {
  if (kind === "manual") return "By hand";
  const way = kind === "queue" ? `a message to the queue ${queue}` : `a call to ${origin ?? "a URL that was lost"}`;
  return `By ${way}${deferred ? ", which it confirms later" : ""}.${identifiers ? " It is told people’s identifiers." : ""}`;
}

function failureInWords(code: string): string {
  if (code === "url_missing") return "Its URL was lost, and an admin must add it again";
  return code.startsWith("http_") ? `It answered HTTP ${code.slice("http_".length)}` : words(code);
}

function standingOf(destination: Destination): [color: string, label: string, detail?: ReactNode] {
  const { kind, failure, isAwaited, isBehind, hasAcknowledged, acknowledged } = destination;
  if (kind === "manual") return ["gray", "Not called", "Each Forget adds a task below"];
  if (failure) {
    const detail = (
      <>
        {failureInWords(failure.code)}, <When at={failure.at} />
      </>
    );
    return ["red", "Failing", detail];
  }
  if (isAwaited) return ["yellow", "Awaited", "It has taken calls, and has not confirmed them"];
  if (isBehind) return ["yellow", "Behind", "It has yet to be told of the latest removals"];
  return hasAcknowledged ? ["green", "Confirmed", `Up to generation ${acknowledged}`] : ["gray", "Not called yet"];
}

function Standing({ destination }: { destination: Destination }): ReactNode {
  const [color, label, detail] = standingOf(destination);
  return (
    <Stack gap={2} align="start">
      <Badge color={color}>{label}</Badge>
      {detail && <Text size="xs">{detail}</Text>}
    </Stack>
  );
}

function Waiting({ waiting }: Destination): ReactNode {
  const store = useStore();
  const mayOpen = useMay()("getRequest");
  if (!waiting || !mayOpen) return waiting && figure(waiting.count);
  return (
    <Group gap="0 8px">
      {waiting.requests.slice(0, REQUESTS_SHOWN).map((id) => (
        <RequestLink key={id} request={{ store, id }} />
      ))}
      {waiting.count > REQUESTS_SHOWN && `and ${figure(waiting.count - REQUESTS_SHOWN)} more`}
    </Group>
  );
}

function lastReportOf({ lastReport, hasAcknowledged }: Destination): ReactNode {
  if (!lastReport) return hasAcknowledged && "Gave no count";
  const { at, count } = lastReport;
  return (
    <span>
      {count === undefined ? "Gave no count" : `Removed ${figure(count)}`}, <When at={at} />
    </span>
  );
}

function Resend({ name }: Destination): ReactNode {
  const store = useStore();
  return (
    <ActionButton
      label="Send again"
      button={IN_ROW}
      title={`Send ${name} its calls again?`}
      confirm="Send them again"
      run={() => call("resendPurges", { store, name })}
    >
      <Text>It gets every call that it has not confirmed. Do this if it has lost them.</Text>
    </ActionButton>
  );
}

export function SystemsPanel(): ReactNode {
  const may = useMay();
  const systems = useCall("listDestinations", { store: useStore() }, LIST_REFRESH);
  return (
    <Panel
      flush
      title="Systems that keep copies"
      about="A Forget is not complete until each one that it calls confirms."
    >
      <Loaded query={systems}>
        {({ destinations }) => (
          <DataTable
            label="Systems"
            rows={destinations}
            empty="None is registered."
            columns={[
              { title: "System", width: 150, cell: ({ name }) => <Name>{name}</Name> },
              { title: "Erased", cell: howErased },
              { title: "Standing", width: 200, cell: (destination) => <Standing destination={destination} /> },
              {
                title: "Holds up",
                width: 110,
                cell: (destination) => destination.waiting && <Waiting {...destination} />,
              },
              { title: "Last report", width: 170, cell: lastReportOf },
              may("resendPurges") &&
                destinations.some(({ isAwaited }) => isAwaited) && {
                  title: "Action",
                  width: 120,
                  cell: (destination) => destination.isAwaited && <Resend key={destination.name} {...destination} />,
                },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
