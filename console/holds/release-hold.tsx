import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type FreedRequest, type Hold, holdMethods } from "../../lib/client/methods/holds.ts";
import { freedInWords, NO_REQUEST_FREED } from "../../lib/features/holds/release-words.ts";
import { call } from "../api/transport.ts";
import { ActionDialog } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { count, shortId } from "../parts/format.ts";
import { Facts } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { Digest, When } from "../parts/values.tsx";
import { RequestLink } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";
import { referenceOf, SCOPES, targetOf } from "./hold-words.tsx";

function FreedRequests({ freed }: { freed: readonly FreedRequest[] }): ReactNode {
  const store = useStore();
  const mayOpen = useMay()("getRequest");
  if (freed.length === 0) return <Text fw={600}>{NO_REQUEST_FREED}</Text>;
  const running = freed.filter(({ needsApproval }) => !needsApproval).length;
  return (
    <>
      <Text fw={600}>
        {running > 0 ? `${count(running, "request")} will run at once.` : "No request will run without a new approval."}
      </Text>
      <DataTable
        label="Requests that go on"
        rows={freed}
        height={220}
        empty={NO_REQUEST_FREED}
        columns={[
          {
            title: "Request",
            width: 110,
            cell: ({ request: id }) => (mayOpen ? <RequestLink request={{ store, id }} /> : shortId(id)),
          },
          { title: "On release", cell: freedInWords },
        ]}
      />
    </>
  );
}

/** It waits to be told which requests will run. If that fails, it says so, and the hold can still be released. */
export function ReleaseDialog({ hold, onClose }: { hold: Hold; onClose: () => void }): ReactNode {
  const store = useStore();
  const freed = useQuery({
    queryKey: ["previewRelease", store, hold.id],
    queryFn: () => holdMethods(call, store).previewRelease(hold),
  });
  return (
    <ActionDialog
      title="Release this hold?"
      confirm="Release the hold"
      disabled={freed.isPending}
      irreversible={{
        word: "release",
        warning: "Approved requests, deletes and retention periods that waited for this hold erase its data.",
      }}
      run={() => call("releaseHold", { store, hold: hold.id })}
      onClose={onClose}
    >
      <Facts
        facts={{
          Hold: <Digest whole>{hold.id}</Digest>,
          Case: referenceOf(hold),
          Keeps: SCOPES[hold.scope],
          Which: targetOf(hold),
          Placed: <When at={hold.at} />,
        }}
      />
      <Loaded query={freed}>{(requests) => <FreedRequests freed={requests} />}</Loaded>
    </ActionDialog>
  );
}
