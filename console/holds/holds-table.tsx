import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Hold } from "../../lib/client/methods/holds.ts";
import { useCall } from "../api/queries.ts";
import { IN_ROW } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { Principal } from "../parts/principal.tsx";
import { Loaded } from "../parts/states.tsx";
import { Digest, When } from "../parts/values.tsx";
import { useMay, useStore } from "../session/session.ts";
import { referenceOf, SCOPES, scopeForPerson, targetOf } from "./hold-words.tsx";
import { ReleaseDialog } from "./release-hold.tsx";

/** The holds in force, or with `keeping` all those that keep any of one person's data. */
export function HoldsTable({ keeping }: { keeping: string | undefined }): ReactNode {
  const may = useMay();
  const query = useCall("listHolds", { store: useStore(), keeping });
  const [releasing, setReleasing] = useState<{ hold: Hold; opener: HTMLElement }>();
  const close = (): void => {
    releasing?.opener.focus();
    setReleasing(undefined);
  };
  return (
    <>
      <Loaded query={query}>
        {({ holds }) => (
          <DataTable
            label="Holds"
            rows={holds}
            empty={keeping ? "No hold keeps this person’s data." : "No hold is in force."}
            columns={[
              { title: "Hold", width: 190, cell: ({ id }) => <Digest whole>{id}</Digest> },
              { title: "Case", width: 150, cell: referenceOf },
              { title: "Keeps", width: 150, cell: (hold) => (keeping ? scopeForPerson(hold) : SCOPES[hold.scope]) },
              { title: "Which", cell: targetOf },
              { title: "Placed", width: 130, cell: ({ at }) => <When at={at} /> },
              { title: "By", width: 130, cell: ({ by }) => <Principal id={by} /> },
              may("releaseHold") && {
                title: "Action",
                width: 100,
                cell: (hold) => (
                  <Button
                    variant="default"
                    {...IN_ROW}
                    onClick={({ currentTarget: opener }) => setReleasing({ hold, opener })}
                  >
                    Release
                  </Button>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      {releasing && <ReleaseDialog hold={releasing.hold} onClose={close} />}
    </>
  );
}
