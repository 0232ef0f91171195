import { Button, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { VERIFY_IN_WORDS } from "../../lib/features/receipts/statements.ts";
import { useAction, useCall } from "../api/queries.ts";
import { figure, size } from "../parts/format.ts";
import { Facts, Page, Panel } from "../parts/layout.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { useMay, useStore } from "../session/session.ts";
import { CheckReport, checkEveryByte } from "../status/check-report.tsx";
import { Findings } from "../status/findings.tsx";
import { UpkeepPanels } from "../status/upkeep.tsx";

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
      {data ? (
        <CheckReport report={data} />
      ) : (
        <Text>A check reads the whole store, and compares each object with its digest.</Text>
      )}
    </Panel>
  );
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
      {may("upkeep") && <UpkeepPanels />}
    </Page>
  );
}
