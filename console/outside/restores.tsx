import { Badge, Stack, Text } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type RestoreStatement, verifyRestoreStatement } from "../../lib/features/restore-jobs/statement.ts";
import { call } from "../api/transport.ts";
import { IN_ROW } from "../parts/action-dialog.tsx";
import { PagedTable } from "../parts/data-table.tsx";
import { DownloadButton } from "../parts/download-button.tsx";
import { figure } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Principal } from "../parts/principal.tsx";
import { Digest, When } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";

type Verified = RestoreStatement & { readonly jws: string };

async function verifiedPage(store: string, after?: string): Promise<{ items: Verified[]; next: string | undefined }> {
  const [{ items, next }, keys] = await Promise.all([call("listRestores", { store, after }), call("jwks", {})]);
  const verified = items.map(async ({ jws }) => ({ ...(await verifyRestoreStatement(jws, keys)), jws }));
  return { items: await Promise.all(verified), next };
}

function Marks({ since, through }: Verified): ReactNode {
  return (
    <Stack gap={0}>
      <Text size="xs">
        From <Digest whole>{since}</Digest>
      </Text>
      <Text size="xs">
        To <Digest whole>{through}</Digest>
      </Text>
    </Stack>
  );
}

/** Shows only what each signature covers, after checking it against the published keys. */
export function RestoresPanel(): ReactNode {
  const store = useStore();
  const statements = useInfiniteQuery({
    queryKey: ["restores", store],
    queryFn: ({ pageParam }) => verifiedPage(store, pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
  });
  return (
    <Panel
      flush
      title="Finished restore jobs"
      about="Each job says that it removed, from a backup of yours, what had been erased since. This browser has checked each signature, but Forgetgate has not seen the backup."
    >
      <PagedTable
        label="Restore jobs"
        pages={statements}
        height={440}
        empty="No restore job has reported."
        columns={[
          { title: "Finished", width: 130, cell: ({ at }) => <When at={at} /> },
          {
            title: "By",
            width: 130,
            cell: ({ by }) => (by === "gate-function" ? "The gate function" : <Principal id={by} />),
          },
          { title: "Marks", cell: (statement) => <Marks {...statement} /> },
          {
            title: "Removed",
            width: 100,
            cell: ({ removed }) => (removed === undefined ? "Not said" : figure(removed)),
          },
          {
            title: "At the time",
            width: 150,
            cell: ({ isCurrent }) =>
              isCurrent ? <Badge color="green">Up to date</Badge> : <Badge color="yellow">More to remove</Badge>,
          },
          {
            title: "Statement",
            width: 130,
            cell: ({ id, jws }) => (
              <DownloadButton key={id} {...IN_ROW} file={`${store}-restore-${id}.jws`} content={() => jws}>
                Download
              </DownloadButton>
            ),
          },
        ]}
      />
    </Panel>
  );
}
