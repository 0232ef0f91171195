import { Alert, Anchor, Badge, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { answerInWords } from "../../lib/features/register/access-words.ts";
import { DataTable } from "../parts/data-table.tsx";
import { count, figure } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Failure } from "../parts/states.tsx";
import { Name } from "../parts/values.tsx";
import { FiledDay } from "../requests/particulars.tsx";
import { RequestLink, Status } from "../requests/status.tsx";
import { useStore } from "../session/session.ts";
import { type History, isBarred, isHeld, type Standing } from "./standing.ts";
import { useHistory } from "./use-history.ts";

type Entry = History["entries"][number];

export function StandingAlert({ standing }: { standing: Standing }): ReactNode {
  const store = useStore();
  return (
    <Alert color={standing.color} title={standing.title} role="status">
      <Stack gap={2} align="start">
        {standing.lines.map((line) => (
          <Text key={line}>{line}</Text>
        ))}
        {standing.waitsOutside && (
          <Anchor component={Link} to={`/stores/${store}/outside`} c="inherit" underline="always">
            See what is outstanding
          </Anchor>
        )}
      </Stack>
    </Alert>
  );
}

/** What a request did in the store for this one person. */
function outcomeInWords(entry: Entry): string {
  const { answer, people } = entry;
  if (answer) return answerInWords(answer);
  const { outcome, removed = 0, held = 0 } = people[0] ?? {};
  if (outcome === undefined) return "";
  if (outcome === "nothing-found") return "Nothing found";
  if (outcome === "already-erased") return "Nothing was left in the store";
  const gone = `${count(removed, "revision")} removed`;
  return outcome === "erased" ? gone : `${gone}, ${figure(held)} held${isHeld(entry) ? "" : " at the time"}`;
}

export function RequestsPanel({ entries }: Pick<History, "entries">): ReactNode {
  return (
    <Panel flush title="Their requests" about="Under any identifier that is or was theirs.">
      <DataTable
        label="Their requests"
        rows={entries}
        height={320}
        empty="No request names this person."
        columns={[
          { title: "Request", width: 110, cell: ({ request }) => <RequestLink request={request} /> },
          { title: "Kind", width: 90, cell: ({ request }) => (request.kind === "access" ? "Access" : "Erasure") },
          { title: "Ticket", width: 130, cell: ({ ticket }) => ticket && <Name>{ticket}</Name> },
          {
            title: "Received",
            width: 150,
            cell: ({ receivedAt, timeZone }) => <FiledDay at={receivedAt} timeZone={timeZone} />,
          },
          {
            title: "Status",
            width: 190,
            cell: ({ request, overdue, endedAt, tasks }) => (
              <>
                <Status request={request} hasTasks={tasks !== undefined} />{" "}
                {overdue && endedAt === undefined && <Badge color="red">Overdue</Badge>}
              </>
            ),
          },
          { title: "Outcome", cell: outcomeInWords },
        ]}
      />
    </Panel>
  );
}

/** Shows the requests that exist already, before another is made. */
export function EarlierRequests({ who }: { who: string }): ReactNode {
  const { data, error } = useHistory(who);
  if (error || !data || (data.entries.length === 0 && !isBarred(data))) return <Failure error={error} />;
  return (
    <>
      <StandingAlert standing={data.standing} />
      <RequestsPanel entries={data.entries} />
    </>
  );
}
