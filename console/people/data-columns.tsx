import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { PersonalRevision } from "../../lib/client/methods/people.ts";
import { isDocumentId, PERSONAL_PREFIX, recordOf } from "../../lib/features/evidence/names.ts";
import { DocumentLink } from "../documents/documents-page.tsx";
import type { Column } from "../parts/data-table.tsx";
import { size } from "../parts/format.ts";
import { Name, When } from "../parts/values.tsx";
import { PayloadLink } from "../search/payload-link.tsx";

function Item({ id, revision, lost }: PersonalRevision): ReactNode {
  const record = id.startsWith(PERSONAL_PREFIX) ? recordOf(id) : "";
  return (
    <div>
      {lost ? <Name>{id}</Name> : <PayloadLink key={revision} id={id} revision={revision} />}
      {isDocumentId(record) && (
        <Text c="dimmed">
          Part of the signed document <DocumentLink id={record} />
        </Text>
      )}
    </div>
  );
}

/** What any list of a person's data says of each revision. */
export const DATA_COLUMNS: readonly Column<PersonalRevision>[] = [
  { title: "Item", cell: (item) => <Item {...item} /> },
  { title: "Saved", width: 210, cell: ({ savedAt }) => <When at={savedAt} /> },
  { title: "Size", width: 100, right: true, cell: (item) => (item.lost ? "Lost" : size(item.size)) },
];
