import { Anchor, Badge } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { isDeletionPass } from "../../lib/forget/requests/deletion-policy.ts";
import { hasEnded } from "../../lib/forget/requests/status.ts";
import { shortId, words } from "../parts/format.ts";

export type Request = OutputOf<"forget">;

/** How often a list of requests looks for progress. */
export const LIST_REFRESH = { refetchInterval: 5000 };

const STATUSES: Record<Request["status"], [label: string, color: string]> = {
  open: ["Awaiting an answer", "yellow"],
  previewing: ["Previewing", "blue"],
  awaiting: ["Awaiting approval", "yellow"],
  approved: ["Approved", "blue"],
  running: ["Copying and verifying", "blue"],
  disposing: ["Disposing", "blue"],
  held: ["On hold", "yellow"],
  blocked: ["Blocked", "red"],
  complete: ["Complete", "green"],
  rejected: ["Rejected", "gray"],
  cancelled: ["Cancelled", "gray"],
  failed: ["Failed", "red"],
};

export function Status({ request: { kind, status, blocker } }: { request: Request }): ReactNode {
  const [label, color] = status === "disposing" && blocker ? ["Disposal blocked", "red"] : STATUSES[status];
  return <Badge color={color}>{kind === "access" && status === "complete" ? "Answered" : label}</Badge>;
}

export function requestPath({ store, id }: Pick<Request, "store" | "id">): string {
  return `/stores/${store}/requests/${id}`;
}

export function RequestLink({ request }: { request: Pick<Request, "store" | "id"> }): ReactNode {
  return (
    <Anchor component={Link} to={requestPath(request)} ff="monospace">
      {shortId(request.id)}
    </Anchor>
  );
}

export function isOpen(request: Request): boolean {
  return !hasEnded(request);
}

export const kindInWords = (request: Request): string => (isDeletionPass(request) ? "Deletion" : words(request.kind));
