import { Alert, Anchor, Code, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { OperationName, OutputOf } from "../../lib/app/api/registry.ts";
import { requestPath } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";

type Finding = OutputOf<"doctor">["findings"][number];

interface Mend {
  readonly label: string;
  readonly needs: OperationName;
  /** Another page of the store, or else the panel of this page with this title. */
  readonly place: { readonly page: string } | { readonly panel: string };
}

const RESTORE: Mend = { label: "Restore from a backup", needs: "listBackups", place: { page: "backups" } };
const BACK_UP: Mend = { label: "Make a new backup", needs: "listBackups", place: { page: "backups" } };
const LIST: Mend = { label: "List what is affected", needs: "check", place: { panel: "Integrity" } };
const inPanel = (label: string, needs: OperationName, panel: string): Mend => ({ label, needs, place: { panel } });

/** By the finding's code. What is not here can be mended only in the storage itself. */
const MENDS: Readonly<Record<string, readonly Mend[]>> = {
  content_lost: [RESTORE, LIST],
  content_changed: [RESTORE, LIST],
  writes_lost: [RESTORE, LIST],
  known_losses: [LIST, RESTORE, { label: "Forget them", needs: "forget", place: { page: "forget" } }],
  backup_lost: [BACK_UP],
  backup_retired: [BACK_UP],
  backup_overdue: [BACK_UP],
  partly_checked: [inPanel("Check every byte", "check", "Integrity")],
  scrub_overdue: [inPanel("Start a scrub", "scrub", "Scrub")],
  index_damaged: [inPanel("Build a new index", "cleanup", "Deletions and cleanup")],
  deleted_stored: [inPanel("See the deletion passes", "upkeep", "Deletions and cleanup")],
  tasks_open: [{ label: "See the tasks", needs: "listCopies", place: { page: "outside" } }],
  dead_copies: [{ label: "Follow their disposal", needs: "listRequests", place: { page: "activity" } }],
};

function mendsOf({ code, backup }: Finding): readonly Mend[] {
  if (code === "partly_checked" && backup) return [{ ...BACK_UP, label: "Check the backup" }];
  return MENDS[code] ?? [];
}

function showPanel(title: string): void {
  const panel = document.querySelector(`section[aria-label="${title}"]`);
  panel?.scrollIntoView();
  panel?.querySelector("button")?.focus({ preventScroll: true });
}

function Links({ finding }: { finding: Finding }): ReactNode {
  const store = useStore();
  const may = useMay();
  const toPage = (to: string, label: string): ReactNode => (
    <Anchor key={label} component={Link} to={to} underline="always">
      {label}
    </Anchor>
  );
  if (finding.request)
    return may("getRequest") && toPage(requestPath({ store, id: finding.request }), "Open the request");
  return mendsOf(finding)
    .filter(({ needs }) => may(needs))
    .map(({ label, place }) =>
      "page" in place ? (
        toPage(`/stores/${store}/${place.page}`, label)
      ) : (
        <Anchor key={label} component="button" underline="always" onClick={() => showPanel(place.panel)}>
          {label}
        </Anchor>
      ),
    );
}

function Advice({ next }: { next: string }): ReactNode {
  if (!next.startsWith("forgetgate ")) return <Text>{next}</Text>;
  return (
    <Text size="xs">
      In a terminal: <Code className="name">{next}</Code>
    </Text>
  );
}

export function Findings({ findings }: OutputOf<"doctor">): ReactNode {
  if (findings.length === 0) return <Alert color="green" title="The store is open, and nothing needs mending" />;
  return findings.map((finding) => (
    <Alert
      key={finding.code + finding.message}
      color={finding.severity === "notice" ? "yellow" : "red"}
      title={<span className="name">{finding.message}</span>}
    >
      <Stack gap={4} align="start">
        <Group gap="2px 20px">
          <Links finding={finding} />
        </Group>
        {finding.next && <Advice next={finding.next} />}
      </Stack>
    </Alert>
  ));
}
