import type { PersonalRevision } from "../../lib/client/methods/people.ts";
import type { Column } from "../parts/data-table.tsx";
import { size } from "../parts/format.ts";
import { Name, When } from "../parts/values.tsx";
import { PayloadLink } from "../search/payload-link.tsx";

/** What any list of a person's data says of each revision. */
export const DATA_COLUMNS: readonly Column<PersonalRevision>[] = [
  {
    title: "Item",
    cell: ({ id, revision, lost }) =>
      lost ? <Name>{id}</Name> : <PayloadLink key={revision} id={id} revision={revision} />,
  },
  { title: "Saved", width: 210, cell: ({ savedAt }) => <When at={savedAt} /> },
  { title: "Size", width: 100, right: true, cell: (item) => (item.lost ? "Lost" : size(item.size)) },
];
