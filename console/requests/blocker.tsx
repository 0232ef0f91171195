import { Alert, Button, Code, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { END_REASONS } from "../../lib/forget/requests/end-reasons.ts";
import { type ByErrorCode, isCode } from "../../lib/kernel/errors/errors.ts";
import { useAction } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { count } from "../parts/format.ts";
import { Failure } from "../parts/states.tsx";
import { When } from "../parts/values.tsx";
import { itemsIn } from "../preview/counts.ts";
import { useMay } from "../session/session.ts";
import { type Request, SystemLinks } from "./status.tsx";

/** Any other code is shown as it is, since it may be the storage service's own. */
const CAUSES: Readonly<Record<string, string>> = {
  contended: "Other writes or requests kept getting in first.",
  damaged: "Some stored data is missing, or no longer matches its digest.",
  destination_pending: "An outside system has taken its call, and has not said yet that it is done.",
  destination_unavailable: "An outside system has not confirmed that it erased its copy.",
  forgotten: "The copy holds something that was forgotten. A salvage takes in the rest.",
  would_give_up: "Some stored objects cannot be read. Start the restore again to see them, and to give them up.",
  ENOSPC: "The disk is full.",
} satisfies ByErrorCode<string> & { ENOSPC: string };

function titleOf({ status, blocker }: Request): ReactNode {
  if (status === "failed") return "This request failed";
  if (blocker?.waitsFor)
    return (
      <>
        This request waits for <SystemLinks names={blocker.waitsFor} />
      </>
    );
  return status === "disposing" ? "Old copies are not all deleted yet" : "This request is blocked";
}

/** Why a request is not moving, and what can be done about it. */
export function Blocker({ request, isDamaged }: { request: Request; isDamaged: boolean }): ReactNode {
  const { store, id, status, blocker } = request;
  const may = useMay();
  const act = useAction((name: "retryRequest" | "includeDamage") => call(name, { store, request: id }));
  if (status === "held") {
    const unfinished = request.results.at(-1)?.unfinished?.length ?? 0;
    return (
      <Alert color="yellow" title="Part of this request is on hold">
        {unfinished > 0 ? `It waits for ${count(unfinished, "document")} that can still be signed. ` : ""}
        What is held is erased as soon as the hold ends, with no further approval.
      </Alert>
    );
  }
  if (status === "rejected" || status === "cancelled") {
    const hasErased = request.results.some(({ counts }) => itemsIn(counts) > 0);
    const left = hasErased ? "What it had already erased stays erased, and the rest is kept." : "It erased nothing.";
    return (
      <Alert color="gray" title={`This request was ${status}`}>
        {request.endReason && `${END_REASONS[request.endReason]}. `}
        {left}
      </Alert>
    );
  }
  if (!blocker) return null;
  return (
    <Alert color={isCode(blocker.code, "destination_pending") ? "yellow" : "red"} title={titleOf(request)}>
      <Stack gap="xs">
        <Text>
          {CAUSES[blocker.code]} The code is <Code>{blocker.code}</Code>.
        </Text>
        <Text>
          {status === "disposing" && request.kind === "forget" && "What was forgotten can no longer be read. "}
          The store stays open.{" "}
          {blocker.retryAt && (
            <>
              The next try is at <When at={blocker.retryAt} />.
            </>
          )}
        </Text>
        <Group gap="xs">
          {status !== "failed" && may("retryRequest") && (
            <Button variant="default" loading={act.isPending} onClick={() => act.mutate("retryRequest")}>
              Try again now
            </Button>
          )}
          {isDamaged && may("includeDamage") && (
            <Button variant="default" onClick={() => act.mutate("includeDamage")}>
              Preview erasing the damaged items too
            </Button>
          )}
        </Group>
        <Failure error={act.error} />
      </Stack>
    </Alert>
  );
}
