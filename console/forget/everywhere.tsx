import { Alert, Checkbox, Modal, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { InputOf, OutputOf } from "../../lib/app/api/registry.ts";
import { EVERY_STORE, hasRole } from "../../lib/kernel/access/roles.ts";
import { call } from "../api/transport.ts";
import { ActionButton } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { count } from "../parts/format.ts";
import { Name } from "../parts/values.tsx";
import { FilingFields, filingOf } from "../requests/filing-fields.tsx";
import { RequestLink } from "../requests/status.tsx";
import { useSession, useStore } from "../session/session.ts";

type StoresPage = OutputOf<"forgetEverywhere">;
type Row = StoresPage["items"][number] | StoresPage["skipped"][number];

const STANDINGS = { present: "Known", erased: "Barred before", "not-found": "Barred before", unknown: "Not known" };

/** Each page has a key of its own, so that a repeat after a fault files nothing twice. */
async function fileEverywhere(input: InputOf<"forgetEverywhere">, key: string): Promise<StoresPage[]> {
  const pages: StoresPage[] = [];
  do {
    const after = pages.at(-1)?.next;
    pages.push(await call("forgetEverywhere", { ...input, after }, { idempotencyKey: `${key}-${pages.length}` }));
  } while (pages.at(-1)?.next !== undefined);
  return pages;
}

function outcomeOf(row: Row): ReactNode {
  if ("request" in row) return <RequestLink request={row.request} />;
  return "error" in row ? `Not filed: ${row.error.message}` : "Skipped";
}

function Report({ pages, onClose }: { pages: readonly StoresPage[]; onClose: () => void }): ReactNode {
  const items = pages.flatMap((page) => page.items);
  const refused = items.filter((item) => "error" in item);
  const filed = items.filter((item) => "request" in item);
  return (
    <Modal opened size="lg" onClose={onClose} title={`Filed in ${count(filed.length, "store")}`}>
      <Stack>
        {refused.length > 0 && <Alert color="red" title={`${count(refused.length, "store")} refused the request`} />}
        <Text>
          Each request needs approval in its own store.
          {!pages[0]?.everyStore && " There may be other stores, in which you cannot make requests."}
        </Text>
        <DataTable<Row>
          label="Stores"
          rows={[...refused, ...filed, ...pages.flatMap(({ skipped }) => skipped)]}
          height={360}
          empty="There is no store."
          columns={[
            { title: "Store", cell: ({ store }) => store },
            { title: "The person", width: 130, cell: ({ standing }) => standing && STANDINGS[standing] },
            { title: "Request", cell: outcomeOf },
          ]}
        />
      </Stack>
    </Modal>
  );
}

/** Offered to someone who can make requests in more stores than this one. */
export function EverywhereButton({ who }: { who: string }): ReactNode {
  const { caller } = useSession();
  const here = useStore();
  const [pages, setPages] = useState<StoresPage[]>();
  const others = [EVERY_STORE, ...caller.grants.map(({ store }) => store)].filter((store) => store !== here);
  if (!others.some((store) => hasRole(caller, store, "request"))) return null;
  return (
    <>
      <ActionButton
        label="In every store…"
        title="Request this erasure in every store"
        confirm="Send them for approval"
        run={(fields, key) => fileEverywhere({ who, wherePresent: "present" in fields, ...filingOf(fields) }, key)}
        onDone={setPages}
      >
        <Text>
          This files an erasure of <Name>{who}</Name> in each store where you can make requests. The preview is of this
          store only, and no search or hit goes with these requests.
        </Text>
        <FilingFields regime="gdpr" />
        <Checkbox
          name="present"
          label="Only where the store knows them"
          description="The other stores then neither bar the identifier nor tell their outside systems."
        />
      </ActionButton>
      {pages && <Report pages={pages} onClose={() => setPages(undefined)} />}
    </>
  );
}
