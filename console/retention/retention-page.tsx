import { Badge, Button, NativeSelect } from "@mantine/core";
import type { ReactNode } from "react";
import { useKept } from "../api/kept.ts";
import { useAction, useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { IN_ROW } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { DownloadButton } from "../parts/download-button.tsx";
import { figure, words } from "../parts/format.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { When } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";
import { ClosurePanel } from "./closure-panel.tsx";
import { HistoryPanel } from "./history-panel.tsx";
import { OutlookTable, outlookInWords } from "./outlook.tsx";
import { PeriodsPanel } from "./periods-panel.tsx";
import { SweepsPanel } from "./sweeps-panel.tsx";

const HORIZONS = [7, 30, 90, 365].map((days) => ({ value: String(days), label: `Within ${days} days` }));

function Upcoming(): ReactNode {
  const [days, setDays] = useKept("days", 30);
  const query = useCall("upcomingRetention", { store: useStore(), days });
  return (
    <Panel
      flush
      title="What falls due next"
      about={query.data && outlookInWords(query.data)}
      actions={
        <NativeSelect
          aria-label="How far ahead"
          data={HORIZONS}
          value={days}
          onChange={(event) => setDays(Number(event.target.value))}
        />
      }
    >
      <Loaded query={query}>
        {({ items }) => <OutlookTable label="Due items" items={items} empty="Nothing falls due in that time." />}
      </Loaded>
    </Panel>
  );
}

function DailyEvidence(): ReactNode {
  const store = useStore();
  const query = useCall("retentionChecks", { store });
  const check = useAction(() => call("checkRetention", { store }));
  return (
    <Panel
      flush
      title="Daily evidence"
      about="A signed check that nothing is overdue and that the sweep is running."
      actions={
        <Button variant="default" loading={check.isPending} onClick={() => check.mutate()}>
          Check now
        </Button>
      }
    >
      <Failure error={check.error} />
      <Loaded query={query}>
        {({ checks }) => (
          <DataTable
            label="Checks"
            rows={checks}
            height={300}
            empty="No check has run yet."
            columns={[
              { title: "Checked", cell: ({ at }) => <When at={at} /> },
              {
                title: "Result",
                cell: ({ passed, failures }) => (
                  <Badge color={passed ? "green" : "red"}>{passed ? "In force" : words(failures.join(", "))}</Badge>
                ),
              },
              { title: "Last sweep", cell: ({ lastSweepAt }) => lastSweepAt && <When at={lastSweepAt} /> },
              { title: "Overdue", width: 100, right: true, cell: ({ overdue = 0 }) => figure(overdue) },
              {
                title: "Evidence",
                width: 140,
                cell: ({ at, jws }) => (
                  <DownloadButton {...IN_ROW} file={`${store}-retention-${at}.jws`} content={() => jws}>
                    Download
                  </DownloadButton>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function RetentionPage(): ReactNode {
  const query = useCall("retentionSettings", { store: useStore() });
  return (
    <Page title="Retention" about="An hourly sweep erases what has outlived its period, unless it is held.">
      <Loaded query={query}>
        {(settings) => (
          <>
            <PeriodsPanel settings={settings} />
            <Upcoming />
            <SweepsPanel />
            <HistoryPanel />
            <DailyEvidence />
            <ClosurePanel settings={settings} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
