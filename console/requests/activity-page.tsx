import type { ReactNode } from "react";
import { usePages } from "../api/queries.ts";
import { PagedTable } from "../parts/data-table.tsx";
import { Page, Panel } from "../parts/layout.tsx";
import { Principal } from "../parts/principal.tsx";
import { When } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";
import { useRequestsWithTasks } from "./open-tasks.ts";
import { kindInWords, LIST_REFRESH, RequestLink, Status } from "./status.tsx";

export function ActivityPage(): ReactNode {
  const pages = usePages("listRequests", { store: useStore(), limit: 100 }, LIST_REFRESH);
  const withTasks = useRequestsWithTasks();
  return (
    <Page title="Activity" about="Forgets, deletion passes, access requests, backups, restores, imports and cleanups.">
      <Panel flush title="Newest first">
        <PagedTable
          label="Activity"
          pages={pages}
          empty="Nothing has been requested in this store."
          columns={[
            { title: "Request", cell: (request) => <RequestLink request={request} /> },
            { title: "Kind", cell: kindInWords },
            { title: "Status", cell: (request) => <Status request={request} hasTasks={withTasks.has(request.id)} /> },
            { title: "Requested", cell: ({ requestedAt }) => <When at={requestedAt} /> },
            { title: "By", cell: ({ requestedBy }) => <Principal id={requestedBy} /> },
            { title: "Generation after", right: true, cell: ({ results }) => results.at(-1)?.generation },
          ]}
        />
      </Panel>
    </Page>
  );
}
