import { Alert, Group, Text, VisuallyHidden } from "@mantine/core";
import { type ReactNode, type RefObject, useRef, useState } from "react";
import { useParams } from "react-router";
import { isDeletionPass } from "../../lib/forget/requests/deletion-policy.ts";
import { useCall } from "../api/queries.ts";
import { shortId, words } from "../parts/format.ts";
import { Page } from "../parts/layout.tsx";
import { Principal } from "../parts/principal.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { Name, When } from "../parts/values.tsx";
import { ExportReview } from "../people/export-review.tsx";
import type { Explanation } from "../preview/groups.ts";
import { Preview } from "../preview/preview.tsx";
import { useMay, useStore } from "../session/session.ts";
import { AccessPanel } from "./access.tsx";
import { Blocker } from "./blocker.tsx";
import { CancelButton, Decision, RejectButton } from "./decision.tsx";
import { IntakePanel } from "./intake-items.tsx";
import { ListOutcomes } from "./list-outcomes.tsx";
import { isTaskOpen, OpenTasks, OutsideSystems, useSystems } from "./outside-systems.tsx";
import { Due, type Entry, ExtendButton, FiledDay, outcomesInWords } from "./particulars.tsx";
import { Progress } from "./progress.tsx";
import { Rebuildable } from "./rebuildable.tsx";
import { Receipts } from "./receipts.tsx";
import { NO_HITS, SearchHits } from "./search-hits.tsx";
import { isOpen, kindInWords, type Request, RequestLink, Status } from "./status.tsx";

const POLL_MILLISECONDS = { moving: 1000, waiting: 5000 };

function Summary({ request, entry }: { request: Request; entry: Entry | undefined }): ReactNode {
  const outcomes = entry && outcomesInWords(entry.people);
  return (
    <Group component="span" gap="2px 20px">
      <span>
        Requested <When at={request.requestedAt} /> by <Principal id={request.requestedBy} />
      </span>
      {request.endedBy && (
        <span>
          {words(request.status)} by <Principal id={request.endedBy} />
        </span>
      )}
      {entry?.ticket && (
        <span>
          Ticket <Name>{entry.ticket}</Name>
        </span>
      )}
      {entry?.dueAt && request.kind !== "access" && (
        <span>
          Received <FiledDay at={entry.receivedAt} timeZone={entry.timeZone} />
        </span>
      )}
      {entry?.dueAt && (
        <span>
          Due <Due entry={entry} exact />
        </span>
      )}
      {entry?.follows && (
        <span>
          Follows <RequestLink request={{ store: request.store, id: entry.follows }} />, which did not find this person
        </span>
      )}
      {outcomes && (
        <span>
          {request.status === "awaiting" ? "People, at its last pass" : "People"}: {outcomes}
        </span>
      )}
    </Group>
  );
}

/** Outlives a failed fetch, after which the preview is loaded afresh and may differ. */
type FirstShown = RefObject<string | undefined>;

interface ApprovalProps {
  readonly request: Request;
  readonly explanation: Explanation;
  readonly firstShown: FirstShown;
  readonly unaddedHits: number;
  readonly hits: ReactNode;
}

function ForApproval({ request, explanation, firstShown, unaddedHits, hits }: ApprovalProps): ReactNode {
  firstShown.current ??= explanation.effect;
  return (
    <>
      {explanation.effect !== firstShown.current && (
        <Alert color="yellow" title="The effect has changed since you opened this page">
          This effect has not been approved. Look at it again before you decide.
        </Alert>
      )}
      <Preview explanation={explanation}>{hits}</Preview>
      <Decision request={request} explanation={explanation} unaddedHits={unaddedHits} />
    </>
  );
}

function RequestView({ request, firstShown }: { request: Request; firstShown: FirstShown }): ReactNode {
  const { store, id, kind, status } = request;
  const may = useMay();
  const path = { store, request: id };
  const isForget = kind === "forget" && !isDeletionPass(request);
  const isAccess = kind === "access";
  const showsEntry = (isForget || isAccess) && may("getRegisterEntry");
  const entry = useCall("getRegisterEntry", path, { enabled: showsEntry }, request.updatedAt);
  const showsEffect = isForget && may("explainRequest") && ["awaiting", "held", "blocked"].includes(status);
  // What an approver is reading must not change by itself.
  const [additions, setAdditions] = useState(0);
  const explanation = useCall("explainRequest", path, { enabled: showsEffect, refetchOnWindowFocus: false }, [
    status,
    additions,
  ]);
  const [ticked, setTicked] = useState(NO_HITS);
  const showLargerEffect = ({ preview }: Request): void => {
    firstShown.current = preview?.effect;
    setAdditions(additions + 1);
  };
  const hits = <SearchHits request={request} ticked={ticked} onTick={setTicked} onAdded={showLargerEffect} />;
  const outside = useSystems(request);
  const systems = outside.data?.systems ?? [];
  const showsIntake = status === "complete" && ["import", "restore"].includes(kind) && may("intakeItems");
  const hasReceipts = !isAccess && (request.results.length > 0 || !isOpen(request));
  const isStoppable = isOpen(request) && status !== "disposing" && !(showsEffect && status === "awaiting");
  return (
    <Page
      title={`${kindInWords(request)} request ${shortId(id)}`}
      badge={
        !(status === "complete" && outside.isLoading) && (
          <Status request={request} hasTasks={systems.some(isTaskOpen)} />
        )
      }
      about={<Summary request={request} entry={entry.data} />}
      actions={
        <>
          {entry.data && <ExtendButton entry={entry.data} />}
          {status === "open" && <RejectButton request={request} />}
          {isStoppable && <CancelButton request={request} />}
        </>
      }
    >
      <VisuallyHidden role="status">The request is {status}.</VisuallyHidden>
      <Failure error={entry.error ?? outside.error} />
      <OpenTasks systems={systems} />
      {entry.data?.reason && (
        <Text mt={-12}>
          Reason: <Name>{entry.data.reason}</Name>
        </Text>
      )}
      {isAccess
        ? entry.data && (
            <>
              <AccessPanel entry={entry.data} />
              {status === "open" && <ExportReview asked={{ request: id }} />}
            </>
          )
        : kind !== "search" && <Progress request={request} />}
      <Blocker request={request} isDamaged={Boolean(explanation.data?.damaged.length)} />
      <OutsideSystems systems={systems} />
      {hasReceipts && kind !== "search" && may("getReceipts") && <Receipts request={request} />}
      {showsIntake && <IntakePanel request={request} />}
      {showsEffect && (
        <Loaded query={explanation}>
          {(shown) =>
            status === "awaiting" ? (
              <ForApproval
                request={request}
                explanation={shown}
                firstShown={firstShown}
                unaddedHits={ticked.size}
                hits={hits}
              />
            ) : (
              <Preview explanation={shown} />
            )
          }
        </Loaded>
      )}
      {!(showsEffect && status === "awaiting") && hits}
      {isForget && request.results.length > 0 && may("listRebuildable") && (
        <Rebuildable key={request.results.length} request={request} />
      )}
      {entry.data && <ListOutcomes entry={entry.data} />}
    </Page>
  );
}

export function RequestPage(): ReactNode {
  const firstShown: FirstShown = useRef(undefined);
  const request = useCall(
    "getRequest",
    { store: useStore(), request: useParams().request as string },
    {
      refetchInterval: ({ state: { data } }) =>
        data !== undefined && isOpen(data) && POLL_MILLISECONDS[data.atRest ? "waiting" : "moving"],
    },
  );
  return (
    <Loaded query={request}>
      {(current) => <RequestView key={current.id} request={current} firstShown={firstShown} />}
    </Loaded>
  );
}
