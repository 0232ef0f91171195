import { Alert, Anchor, Text } from "@mantine/core";
import { type ReactNode, useEffect } from "react";
import { Link } from "react-router";
import { sum } from "../../lib/kernel/common/collections.ts";
import { useKept } from "../api/kept.ts";
import { type ItemOf, usePages } from "../api/queries.ts";
import { PagedTable } from "../parts/data-table.tsx";
import { READER_ZONE } from "../parts/dates.ts";
import { count, figure, shortId } from "../parts/format.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { SearchForm } from "../parts/search-form.tsx";
import { Digest, Name, When } from "../parts/values.tsx";
import { useMay, useStore } from "../session/session.ts";
import { Standing } from "./standing.tsx";

type Found = ItemOf<"findDocuments">;

const PAGE = 100;
const MOST_NAMES = 3;

/** Shows the title if one is given, and otherwise the end of the id. */
export function DocumentLink({ id, title }: { id: string; title?: string | undefined }): ReactNode {
  const store = useStore();
  if (!useMay()("getTrail")) return <Digest>{shortId(id)}</Digest>;
  return (
    <Anchor component={Link} to={`/stores/${store}/documents/${id}`} ff={title ? undefined : "monospace"}>
      {title ? <Name>{title}</Name> : shortId(id)}
    </Anchor>
  );
}

function Signers({ personal, redaction }: Found): ReactNode {
  if (!personal) return <Text c="dimmed">{redaction ? "Removed" : "Cannot be read"}</Text>;
  const others = personal.signers.length - MOST_NAMES;
  return (
    <div>
      {personal.signers.slice(0, MOST_NAMES).map(({ id, name }) => (
        <div key={id}>
          <Name>{name}</Name>
        </div>
      ))}
      {others > 0 && <Text c="dimmed">and {figure(others)} more</Text>}
    </div>
  );
}

export function DocumentsPage(): ReactNode {
  const mayRead = useMay()("getDocument");
  const [text, setText] = useKept<string>("search");
  const pages = usePages("findDocuments", { store: useStore(), text, timeZone: READER_ZONE, limit: PAGE });
  const { answers, data, error, hasNextPage, fetchNextPage } = pages;
  // Each call looks through only so many documents, so the search goes on until it has a page of them.
  const isSearching = hasNextPage && !error && (data?.length ?? 0) < PAGE;
  const searched = sum(answers, (answer) => answer.searched);
  const unreadable = sum(answers, (answer) => answer.unreadable);
  useEffect(() => {
    if (isSearching) fetchNextPage();
  }, [isSearching, searched, text]);
  const noMatch = mayRead
    ? "No document matches. A redacted one is found only by its date, code or id."
    : "No document has this date, code or id. Your roles do not search titles or signers.";
  const empty = text ? noMatch : "No document has been recorded in this store.";
  const progress = hasNextPage ? `the newest ${figure(searched)} documents` : count(searched, "document");
  return (
    <Page title="Documents" about="A signed document is redacted, not deleted: the people go, and the proof stays.">
      {unreadable > 0 && (
        <Alert color="red" title={`${count(unreadable, "document")} could not be read`}>
          This list may be incomplete. The Status page names the damage.
        </Alert>
      )}
      <Panel
        flush
        title="Newest first"
        about={text && data && `${figure(data.length)} found in ${progress}.`}
        actions={
          <SearchForm
            label={mayRead ? "Title, signer, date, code or id" : "Date, code or id"}
            value={text}
            onSearch={setText}
          />
        }
      >
        <PagedTable
          label="Documents"
          pages={pages}
          empty={hasNextPage ? "Searching older documents…" : empty}
          columns={[
            { title: "Document", cell: ({ id, personal }) => <DocumentLink id={id} title={personal?.title} /> },
            mayRead && { title: "Signers", cell: (found) => <Signers {...found} /> },
            { title: "Status", width: 170, cell: (found) => <Standing {...found} /> },
            { title: "Signed", width: 80, cell: ({ signatures, signers }) => `${signatures} of ${signers}` },
            { title: "Created", width: 130, cell: ({ createdAt }) => <When at={createdAt} /> },
            { title: "Finished", width: 130, cell: ({ finishedAt }) => finishedAt && <When at={finishedAt} /> },
          ]}
        />
      </Panel>
    </Page>
  );
}
