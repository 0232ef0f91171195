import { Alert, Button, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { withNextPage } from "../../lib/client/calls/check-pages.ts";
import { VERIFY_IN_WORDS } from "../../lib/features/receipts/statements.ts";
import { useAction, useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { DataTable } from "../parts/data-table.tsx";
import { count, figure, size, words } from "../parts/format.ts";
import { Facts, Page, Panel } from "../parts/layout.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { Name } from "../parts/values.tsx";
import { useMay, useStore } from "../session/session.ts";

async function checkEveryByte(store: string): Promise<OutputOf<"check">> {
  let found = await call("check", { store, deep: true });
  while (found.next) {
    const more = await call("check", { store, deep: true, after: found.next });
    found = withNextPage(found, more);
  }
  return found;
}

function Check(): ReactNode {
  const store = useStore();
  // As an action, so that the findings above take in what it finds.
  const { data, error, isPending, mutate } = useAction(() => checkEveryByte(store));
  return (
    <Panel
      title="Integrity"
      actions={
        <Button variant="default" loading={isPending} onClick={() => mutate()}>
          Check every byte
        </Button>
      }
    >
      <Failure error={error} />
      <Text role="status">
        {data
          ? `${count(data.read, "object")} read, and ${data.damaged > 0 ? figure(data.damaged) : "none"} damaged.`
          : "A check reads the whole store, and compares each object with its digest."}
      </Text>
      {data && data.damaged > 0 && (
        <DataTable
          label="Damage"
          rows={data.damage}
          empty="None is listed."
          columns={[
            { title: "Item", cell: ({ name }) => <Name>{name}</Name> },
            { title: "Fault", width: 200, cell: ({ fault }) => words(fault) },
          ]}
        />
      )}
      {data && data.lost > 0 && (
        <>
          <Text>{count(data.lost, "record was", "records were")} known to be lost before.</Text>
          <DataTable
            label="Known losses"
            rows={data.losses}
            empty="None is listed."
            columns={[
              { title: "Item", cell: ({ name }) => <Name>{name}</Name> },
              { title: "Kind", width: 200, cell: ({ kind }) => words(kind) },
            ]}
          />
        </>
      )}
    </Panel>
  );
}

function Findings({ findings }: OutputOf<"doctor">): ReactNode {
  if (findings.length === 0) return <Alert color="green" title="The store is open, and nothing needs attention" />;
  return findings.map(({ severity, code, message, next }) => (
    <Alert key={code + message} color={severity === "notice" ? "yellow" : "red"} title={message}>
      {next}
    </Alert>
  ));
}

export function StatusPage(): ReactNode {
  const store = useStore();
  const may = useMay();
  const doctor = useCall("doctor", { store });
  const status = useCall("storeStatus", { store });
  return (
    <Page title="Status" about="Whether the gate admits access, and anything that needs attention.">
      <Loaded query={doctor}>{(diagnosis) => <Findings {...diagnosis} />}</Loaded>
      <Panel title="Store">
        <Loaded query={status}>
          {({ generation, replacing, limits, verify }) => (
            <Facts
              facts={{
                Generation: generation,
                Replacement: replacing ? "Under way" : "None under way",
                Verification: VERIFY_IN_WORDS[verify],
                "Object limit": figure(limits.maxObjects),
                "Size limit": size(limits.maxTotalBytes),
                "Payload limit": size(limits.maxPayloadBytes),
              }}
            />
          )}
        </Loaded>
      </Panel>
      {may("check") && <Check />}
    </Page>
  );
}
