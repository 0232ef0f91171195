import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useCall } from "../api/queries.ts";
import { DataTable } from "../parts/data-table.tsx";
import { Panel } from "../parts/layout.tsx";
import { Principal } from "../parts/principal.tsx";
import { Loaded } from "../parts/states.tsx";
import { When } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";
import { Differences } from "./differences.tsx";

const LISTED = 100;

export function HistoryPanel(): ReactNode {
  const store = useStore();
  const query = useCall("retentionHistory", { store, limit: LISTED });
  const older = (
    <Anchor component={Link} to={`/stores/${store}/journal`}>
      Older changes are in the Journal
    </Anchor>
  );
  return (
    <Panel flush title="History of the settings" actions={query.data?.changes.length === LISTED && older}>
      <Loaded query={query}>
        {({ changes }) => (
          <DataTable
            label="Changes"
            rows={changes}
            height={300}
            empty="The settings have never been changed."
            columns={[
              { title: "Time", width: 200, cell: ({ at }) => <When at={at} /> },
              { title: "Change", cell: ({ changed }) => <Differences changed={changed} /> },
              { title: "By", width: 200, cell: ({ by }) => <Principal id={by} /> },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
