import { Anchor } from "@mantine/core";
import type { Reference } from "../../lib/kernel/graft/reference.ts";
import type { Column } from "../parts/data-table.tsx";
import { Digest, Name } from "../parts/values.tsx";
import { labelOf } from "../preview/groups.ts";

export function referenceColumns(open: (reference: Reference) => void): Column<Reference>[] {
  return [
    {
      title: "Id",
      cell: ({ id, revision }) => (
        <Anchor component="button" onClick={() => open({ id, revision })}>
          <Name>{labelOf({ kind: "revision", name: id })}</Name>
        </Anchor>
      ),
    },
    { title: "Revision", width: 140, cell: ({ revision }) => <Digest>{revision}</Digest> },
  ];
}
