import { Anchor, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { DataTable } from "../parts/data-table.tsx";
import { DownloadButton } from "../parts/download-button.tsx";
import { shortId, words } from "../parts/format.ts";
import { Facts, Page, Panel } from "../parts/layout.tsx";
import { Principal } from "../parts/principal.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { Digest, Name, When } from "../parts/values.tsx";
import { useMay, useStore } from "../session/session.ts";
import { Notices } from "./notices.tsx";
import { RedactButton } from "./redact-button.tsx";
import { type DocumentRecord, type DocumentTrail, Standing } from "./standing.tsx";

/** `personal` is there for a reader, until the redaction. */
type Shown = DocumentTrail & Pick<DocumentRecord, "personal">;

const PENDING_POLL_MILLISECONDS = 3000;

function Evidence({ id, certificate, documentHash, sealedCopy, finishedAt }: Shown): ReactNode {
  return (
    <Facts
      facts={{
        Id: <Digest whole>{id}</Digest>,
        "Verification code": certificate && (
          <Anchor component={Link} to={`/verify/${certificate.code}`} ff="monospace">
            {certificate.code}
          </Anchor>
        ),
        Finished: finishedAt && <When at={finishedAt} />,
        "Document hash": <Digest whole>{documentHash}</Digest>,
        "Certificate hash": certificate && <Digest whole>{certificate.hash}</Digest>,
        "Sealed PDF’s hash": sealedCopy && <Digest whole>{sealedCopy.hash}</Digest>,
      }}
    />
  );
}

function Signers({ signers, personal, state }: Shown): ReactNode {
  const rows = signers.map((facts, index) => ({ ...facts, ...personal?.signers[index], number: index + 1 }));
  const unsigned = state === "open" ? "Not yet" : "Did not sign";
  return (
    <DataTable
      label="Signers"
      rows={rows}
      empty="There is no signer."
      columns={[
        { title: "Signer", width: 110, cell: ({ number }) => `Signer ${number}` },
        personal !== undefined && { title: "Name", cell: ({ name }) => name && <Name>{name}</Name> },
        personal !== undefined && { title: "Address", cell: ({ address }) => address && <Name>{address}</Name> },
        { title: "Signed", cell: ({ signedAt }) => (signedAt ? <When at={signedAt} /> : unsigned) },
        { title: "How", width: 110, cell: ({ method }) => method && words(method) },
      ]}
    />
  );
}

function Trail({ trail, signers, personal }: Shown): ReactNode {
  const signerOf = (signer: string): ReactNode => {
    const index = signers.findIndex(({ id }) => id === signer);
    const name = personal?.signers[index]?.name;
    return (
      <span>
        Signer {index + 1}
        {name && (
          <>
            : <Name>{name}</Name>
          </>
        )}
      </span>
    );
  };
  return (
    <DataTable
      label="Trail"
      rows={trail}
      empty="There is no event."
      columns={[
        { title: "Event", cell: ({ kind }) => words(kind) },
        { title: "Time", cell: ({ at }) => <When at={at} /> },
        { title: "Signer", cell: ({ signer }) => signer && signerOf(signer) },
        { title: "How", cell: ({ method, detail }) => words([method, detail].filter(Boolean).join(", ")) },
        { title: "Recorded by", cell: ({ by }) => <Principal id={by} /> },
      ]}
    />
  );
}

function DocumentView({ record }: { record: DocumentTrail }): ReactNode {
  const store = useStore();
  const { id, state, redaction } = record;
  const mayRead = useMay()("getDocument");
  const whole = useCall("getDocument", { store, document: id }, { enabled: mayRead && !redaction }, redaction?.jws);
  const personal = whole.error ? undefined : whole.data?.personal;
  const shown = { ...record, personal };
  const withheld = mayRead ? undefined : "Your roles do not show the title, the text, names or addresses.";
  return (
    <Page
      title={`Document ${shortId(id)}`}
      badge={<Standing {...record} />}
      about={personal ? <Name>{personal.title}</Name> : withheld}
      actions={
        <>
          {mayRead && state !== "open" && (
            <DownloadButton file={`${id}.pdf`} content={() => call("downloadCopy", { store, document: id })}>
              {redaction ? "Download redacted PDF" : "Download PDF"}
            </DownloadButton>
          )}
          <RedactButton record={record} />
        </>
      }
    >
      <Notices {...record} />
      <Failure error={whole.error} retry={() => whole.refetch()} />
      <Panel flush title="Signers" about={personal && "A redaction erases the names and addresses."}>
        <Signers {...shown} />
      </Panel>
      <Panel title="Evidence" about="This stays, and names nobody.">
        <Evidence {...shown} />
      </Panel>
      <Panel flush title="Trail">
        <Trail {...shown} />
      </Panel>
      {personal && (
        <Panel
          title="Text"
          about="A redaction erases this and the title. It does not reach a downloaded PDF, so each download is recorded as an outside copy."
        >
          <Text className="name" style={{ whiteSpace: "pre-wrap", unicodeBidi: "plaintext" }}>
            {personal.text}
          </Text>
        </Panel>
      )}
    </Page>
  );
}

export function DocumentPage(): ReactNode {
  const query = useCall(
    "getTrail",
    { store: useStore(), document: useParams().document as string },
    { refetchInterval: ({ state }) => (state.data?.pending?.length ? PENDING_POLL_MILLISECONDS : false) },
  );
  return <Loaded query={query}>{(record) => <DocumentView record={record} />}</Loaded>;
}
