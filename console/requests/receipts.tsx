import { Badge, List, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { Receipt } from "../../lib/features/receipts/receipt.ts";
import {
  otherTasksStatements,
  searchStatements,
  staysStatements,
  tookEffect,
  verifiedStatements,
} from "../../lib/features/receipts/statements.ts";
import { verifyReceipt } from "../../lib/features/receipts/verify-receipt.ts";
import { END_REASONS } from "../../lib/forget/requests/end-reasons.ts";
import { peopleInWords } from "../../lib/forget/requests/outcome-words.ts";
import { passCount } from "../../lib/forget/requests/passes.ts";
import { groupBy } from "../../lib/kernel/common/collections.ts";
import { call } from "../api/transport.ts";
import { DownloadButton } from "../parts/download-button.tsx";
import { count, size, words } from "../parts/format.ts";
import { Facts, Panel } from "../parts/layout.tsx";
import { Principal } from "../parts/principal.tsx";
import { Loaded } from "../parts/states.tsx";
import { Digest, When } from "../parts/values.tsx";
import { countsInWords } from "../preview/counts.ts";
import { copyInWords } from "../stores/outside-words.ts";
import { IntakeFacts } from "./intake-facts.tsx";
import type { Request } from "./status.tsx";

async function verifiedReceipts({ store, id }: Request): Promise<{ jws: string; receipt: Receipt }[]> {
  const [{ receipts }, keys] = await Promise.all([call("getReceipts", { store, request: id }), call("jwks", {})]);
  return Promise.all(receipts.map(async (jws) => ({ jws, receipt: await verifyReceipt(jws, keys) })));
}

function Statements({ title, lines }: { title: string; lines: readonly (string | false | undefined)[] }): ReactNode {
  // Two outside copies can read alike, and both count.
  const stated = groupBy(
    lines.filter((line) => typeof line === "string"),
    (line) => line,
  );
  if (stated.size === 0) return null;
  return (
    <Stack gap={4}>
      <Text fw={600}>{title}</Text>
      <List size="sm" spacing={2}>
        {[...stated].map(([line, { length }]) => (
          <List.Item key={line}>{length > 1 ? `${line} (${length} of these)` : line}</List.Item>
        ))}
      </List>
    </Stack>
  );
}

function signed({ by, at }: Receipt["requested"]): ReactNode {
  return (
    <>
      <When at={at} /> by <Principal id={by} />
    </>
  );
}

const amount = (removed: Receipt["removed"]): string => `${countsInWords(removed)} (${size(removed.bytes)})`;

/** A pass that ended undone changed nothing and verified nothing. */
function stoppedFacts({ outcome, effectiveAt, stopped }: Receipt): Record<string, ReactNode> {
  return {
    [words(outcome)]: stopped?.by ? signed({ by: stopped.by, at: effectiveAt }) : <When at={effectiveAt} />,
    Reason: stopped?.reason && END_REASONS[stopped.reason],
    Cause: stopped?.code && words(stopped.code),
  };
}

function passFacts(receipt: Receipt): Record<string, ReactNode> {
  const { kind, removed, generationBefore, generation, stays, journal } = receipt;
  const { seq, digest } = journal.commit ?? journal.head;
  const redacts = stays.evidence?.redacts ?? 0;
  return {
    Erased: kind === "forget" && amount(removed),
    People: receipt.people && peopleInWords(receipt.people),
    Redacted: redacts > 0 && count(redacts, "signing record"),
    Dropped: removed.orphans && count(removed.orphans, "unused payload"),
    [tookEffect(receipt) ? "In effect from" : "Checked"]: <When at={receipt.effectiveAt} />,
    Generation: generation === generationBefore ? generation : `From ${generationBefore} to ${generation}`,
    "Journal entry": (
      <>
        {seq} · <Digest>{digest}</Digest>
      </>
    ),
  };
}

function ReceiptBody({ receipt }: { receipt: Receipt }): ReactNode {
  const { kind, requested, approved, removedEarlier, intake, stopped, stays } = receipt;
  const copies = stays.outsideCopies;
  const unlisted = copies ? copies.count - copies.listed.length : 0;
  return (
    <div className="columns">
      <Stack>
        <Facts
          facts={{
            Requested: signed(requested),
            Approved: approved && signed(approved),
            "Erased in earlier passes": removedEarlier && amount(removedEarlier),
            ...(stopped ? stoppedFacts(receipt) : passFacts(receipt)),
          }}
        />
        {intake && <IntakeFacts intake={intake} kind={kind} />}
      </Stack>
      <Stack>
        <Statements title="Verified" lines={verifiedStatements(receipt)} />
        <Statements title="Searched" lines={searchStatements(receipt)} />
        <Statements
          title="Stays"
          lines={[
            ...staysStatements(receipt),
            ...(copies?.listed.map(copyInWords) ?? []),
            unlisted > 0 && count(unlisted, "earlier outside copy", "earlier outside copies"),
            ...otherTasksStatements(receipt),
          ]}
        />
        <Statements title="Not claimed" lines={receipt.notClaimed} />
      </Stack>
    </div>
  );
}

/** Shows only what the signature covers, after checking it against the published keys. */
export function Receipts({ request }: { request: Request }): ReactNode {
  const receipts = useQuery({
    queryKey: ["receipts", request.id, request.status, passCount(request)],
    queryFn: () => verifiedReceipts(request),
  });
  return (
    <Loaded query={receipts}>
      {(all) =>
        all.map(({ jws, receipt }) => (
          <Panel
            key={receipt.pass}
            title={all.length > 1 ? `Receipt ${receipt.pass} of ${all.length}` : "Receipt"}
            about="It holds no personal data, and can be checked offline. Names come from the staff directory."
            actions={
              <>
                <Badge color="green" leftSection={<ShieldCheck size={14} />}>
                  Signature verified
                </Badge>
                <DownloadButton file={`${request.id}-${receipt.pass}.jws`} content={() => jws}>
                  Download receipt
                </DownloadButton>
              </>
            }
          >
            <ReceiptBody receipt={receipt} />
          </Panel>
        ))
      }
    </Loaded>
  );
}
