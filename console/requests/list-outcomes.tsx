import type { ReactNode } from "react";
import { useSingleMutation } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { base64Of, LIST_FILE_TYPES } from "../forget/list-file.ts";
import { DataTable } from "../parts/data-table.tsx";
import { save } from "../parts/download-button.tsx";
import { FileDrop } from "../parts/file-drop.tsx";
import { words } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Failure, Loading } from "../parts/states.tsx";
import type { Entry } from "./particulars.tsx";

async function* bytesOf(base64: string): AsyncGenerator<Uint8Array> {
  yield Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

/** For a request that was filed from a list. */
export function ListOutcomes({ entry: { request, people } }: { entry: Entry }): ReactNode {
  const download = useSingleMutation({
    async mutationFn(file: File) {
      const input = { store: request.store, request: request.id, base64: await base64Of(file) };
      const { format, base64 } = await call("listWithOutcomes", input);
      await save(`${file.name.replace(/\.[^.]*$/, "")}-outcomes.${format}`, bytesOf(base64));
    },
  });
  const rows = people
    .flatMap(({ rows = [], outcome, sameAs }) => {
      const first = (sameAs === undefined ? rows : people[sameAs]?.rows)?.[0];
      return rows.map((row) => ({ row, outcome, first }));
    })
    .sort((a, b) => a.row - b.row);
  if (rows.length === 0) return null;
  return (
    <Panel title="Outcomes by row" about="Only the list's row numbers were kept.">
      <DataTable
        label="Rows"
        rows={rows}
        height={240}
        empty="The list names nobody."
        columns={[
          { title: "Row", width: 80, right: true, cell: ({ row }) => row },
          { title: "Outcome", cell: ({ outcome }) => (outcome ? words(outcome) : "Not erased") },
          { title: "Same person as row", cell: ({ row, first }) => first !== row && first },
        ]}
      />
      <FileDrop
        label="Add outcomes to the list"
        hint="Choose or drop the file that was filed, and download it with an outcome for each row."
        accept={LIST_FILE_TYPES}
        onFile={(file) => download.mutate(file)}
      />
      {download.isPending && <Loading />}
      <Failure error={download.error} />
    </Panel>
  );
}
