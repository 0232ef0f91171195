import { Alert, Badge, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton, IN_ROW } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { Panel } from "../parts/layout.tsx";
import { Principal } from "../parts/principal.tsx";
import { When } from "../parts/values.tsx";
import { useMay, useStore } from "../session/session.ts";
import { isOpen, LIST_REFRESH, type Request, SystemLinks } from "./status.tsx";

type Systems = OutputOf<"listRequestSystems">;
type System = Systems["systems"][number];

const STATES: Record<System["state"], [label: string, color: string, meaning: string]> = {
  confirmed: ["Confirmed", "green", "It acknowledged its calls. That it erased the data is its own word."],
  awaited: ["Not acknowledged", "yellow", "It has taken its calls, and has not said yet that it is done."],
  failing: ["Failing", "red", "It has not taken its calls."],
  pending: ["Not told yet", "blue", "Its turn has not come."],
  "not-called": ["Not called", "gray", "This request had nothing for it, or took effect before it was added."],
  "task-open": ["Outstanding", "yellow", "Someone must erase the data there by hand."],
  "task-done": ["Done by hand", "green", "Forgetgate cannot check this."],
};

export const isTaskOpen = ({ state }: System): boolean => state === "task-open";

export function useSystems(request: Request): UseQueryResult<Systems> {
  const { store, id, kind, results, status } = request;
  const enabled = useMay()("listRequestSystems") && kind === "forget" && results.length > 0;
  return useCall(
    "listRequestSystems",
    { store, request: id },
    { enabled, ...(isOpen(request) && LIST_REFRESH) },
    status,
  );
}

export function OpenTasks({ systems }: { systems: readonly System[] }): ReactNode {
  const names = systems.filter(isTaskOpen).map(({ name }) => name);
  if (names.length === 0) return null;
  return (
    <Alert color="yellow" title="This erasure is not finished">
      Someone has yet to erase the data by hand in <SystemLinks names={names} />, and to mark that done.
    </Alert>
  );
}

function Detail({ state, failure, task }: System): ReactNode {
  return (
    <>
      {failure && (
        <>
          The last try, at <When at={failure.at} />, gave <span className="code">{failure.code}</span>.{" "}
        </>
      )}
      {task && (
        <>
          For the pass of <When at={task.at} />.{" "}
        </>
      )}
      {task?.destroyed && (
        <>
          Marked by <Principal id={task.destroyed.by} /> at <When at={task.destroyed.at} />.{" "}
        </>
      )}
      {STATES[state][2]}
    </>
  );
}

function MarkDone({ name, copy }: { name: string; copy: string }): ReactNode {
  const store = useStore();
  return (
    <ActionButton
      label="Mark done"
      button={IN_ROW}
      title={`Has the data been erased in ${name}?`}
      confirm="It has been erased"
      run={() => call("markCopyDestroyed", { store, copy })}
    >
      <Text>Forgetgate cannot check this, and records it as your statement.</Text>
    </ActionButton>
  );
}

export function OutsideSystems({ systems }: { systems: readonly System[] }): ReactNode {
  const mayMark = useMay()("markCopyDestroyed");
  if (systems.length === 0) return null;
  return (
    <Panel flush title="Outside systems" about="Where each stands now. A receipt says how it stood at signing.">
      <DataTable
        label="Outside systems"
        rows={systems}
        empty="None is registered."
        columns={[
          { title: "System", width: 160, cell: ({ name }) => <SystemLinks names={[name]} /> },
          {
            title: "Standing",
            width: 160,
            cell: ({ state }) => <Badge color={STATES[state][1]}>{STATES[state][0]}</Badge>,
          },
          { title: "Detail", cell: (system) => <Detail {...system} /> },
          mayMark &&
            systems.some(isTaskOpen) && {
              title: "Action",
              width: 120,
              cell: ({ name, task }) =>
                task && !task.destroyed && <MarkDone key={task.id} name={name} copy={task.id} />,
            },
        ]}
      />
    </Panel>
  );
}
