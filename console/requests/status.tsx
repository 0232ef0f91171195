import { Anchor, Badge } from "@mantine/core";
import { Fragment, type ReactNode } from "react";
import { Link } from "react-router";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { SWEEPER } from "../../lib/features/retention/vocabulary.ts";
import { isDeletionPass } from "../../lib/forget/requests/deletion-policy.ts";
import { hasEnded } from "../../lib/forget/requests/status.ts";
import { isCode } from "../../lib/kernel/errors/errors.ts";
import { shortId, words } from "../parts/format.ts";
import { useMay, useStore } from "../session/session.ts";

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

export const statusInWords = (status: Request["status"]): string => STATUSES[status][0];

function badgeOf({ kind, status, blocker }: Request, hasTasks: boolean): [label: string, color: string] {
  if (status === "complete" && hasTasks) return ["Task outstanding", "yellow"];
  if (status === "complete" && kind === "access") return ["Answered", "green"];
  if (status !== "disposing" || !blocker) return STATUSES[status];
  if (isCode(blocker.code, "destination_pending")) return ["Awaiting a system", "yellow"];
  return [blocker.waitsFor ? "A system is failing" : "Disposal blocked", "red"];
}

/** A request is not shown as complete while it `hasTasks`: data that someone has yet to erase by hand. */
export function Status({ request, hasTasks = false }: { request: Request; hasTasks?: boolean }): ReactNode {
  const [label, color] = badgeOf(request, hasTasks);
  return <Badge color={color}>{label}</Badge>;
}

/** Destinations by name, each a link to the page that has its standing. */
export function SystemLinks({ names }: { names: readonly string[] }): ReactNode {
  const store = useStore();
  const mayOpen = useMay()("listCopies");
  return [...new Set(names)].map((name, index) => (
    <Fragment key={name}>
      {index > 0 && ", "}
      {mayOpen ? (
        <Anchor component={Link} to={`/stores/${store}/outside`} inherit underline="always">
          {name}
        </Anchor>
      ) : (
        name
      )}
    </Fragment>
  ));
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

export function kindInWords(request: Request): string {
  if (isDeletionPass(request)) return "Deletion";
  return request.requestedBy === SWEEPER ? "Sweep" : words(request.kind);
}
