import { Badge, Button, Checkbox, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { useAction, useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton } from "../parts/action-dialog.tsx";
import { count, size } from "../parts/format.ts";
import { Facts, Panel } from "../parts/layout.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { When } from "../parts/values.tsx";
import { RequestLink, requestPath, Status } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";

type Upkeep = OutputOf<"upkeep">;

async function scrubToTheEnd(store: string): Promise<void> {
  let progress = await call("scrub", { store });
  while (!progress.finished) progress = await call("scrub", { store, resume: true });
}

function LastScrub({ last }: Pick<Upkeep["scrub"], "last">): ReactNode {
  if (!last) return "None has run yet";
  const { startedAt, finished, passed, bytesRead } = last;
  const [label, color] = passed ? (finished ? ["Passed", "green"] : ["Under way", "blue"]) : ["Found damage", "red"];
  return (
    <Group gap="xs">
      <Badge color={color}>{label}</Badge>
      <span>
        Started <When at={startedAt} />, and read {size(bytesRead)}
      </span>
    </Group>
  );
}

function Scrub({ allReadSince, dueAt, last }: Upkeep["scrub"]): ReactNode {
  const store = useStore();
  const scrub = useAction(() => scrubToTheEnd(store));
  return (
    <Panel
      title="Scrub"
      about="It reads all that is packed in the store and its backups, so that damage is found while a copy can repair it."
      actions={
        useMay()("scrub") && (
          <Button variant="default" loading={scrub.isPending} onClick={() => scrub.mutate()}>
            Scrub now
          </Button>
        )
      }
    >
      <Failure error={scrub.error} />
      <Facts
        facts={{
          "Last scrub": <LastScrub last={last} />,
          "All read since": <When at={allReadSince} />,
          "Next due": <When at={dueAt} />,
        }}
      />
    </Panel>
  );
}

function CleanUpButton(): ReactNode {
  const store = useStore();
  const navigate = useNavigate();
  return (
    <ActionButton
      label="Clean up…"
      title="Clean up now"
      confirm="Clean up"
      run={({ verify }, idempotencyKey) =>
        call("cleanup", { store, verify: verify ? "all" : undefined }, { idempotencyKey })
      }
      onDone={(request) => navigate(requestPath(request))}
    >
      <Text>
        It packs recent writes, and removes the bytes of what was deleted, unless a hold or newer data needs them.
      </Text>
      <Checkbox name="verify" label="Read everything back, and build a new index" />
    </ActionButton>
  );
}

function Deletions({ stored, passes }: Upkeep["deletions"]): ReactNode {
  return (
    <Panel title="Deletions and cleanup" actions={useMay()("cleanup") && <CleanUpButton />}>
      <Text>
        {stored > 0
          ? `${count(stored, "deleted record is", "deleted records are")} still stored. The next deletion pass removes all that no hold or newer data needs.`
          : "No deleted record waits for a deletion pass."}
      </Text>
      {passes.map((request) => (
        <Group key={request.id} gap="xs">
          <span>
            Deletion pass <RequestLink request={request} /> of <When at={request.requestedAt} />
          </span>
          <Status request={request} />
        </Group>
      ))}
    </Panel>
  );
}

export function UpkeepPanels(): ReactNode {
  const query = useCall("upkeep", { store: useStore() });
  return (
    <Loaded query={query}>
      {({ scrub, deletions }) => (
        <>
          <Scrub {...scrub} />
          <Deletions {...deletions} />
        </>
      )}
    </Loaded>
  );
}
