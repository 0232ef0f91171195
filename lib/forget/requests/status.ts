// The console uses this too, so nothing here may import Node's modules.

export const REQUEST_STATUSES = [
  "open",
  "previewing",
  "awaiting",
  "approved",
  "running",
  "disposing",
  "held",
  "blocked",
  "complete",
  "rejected",
  "cancelled",
  "failed",
] as const;
export type RequestStatus = (typeof REQUEST_STATUSES)[number];

interface StatusRule {
  /** What takes the request further. A "change" is the release of a hold, or the passing of an obstacle. */
  readonly waitsFor?: "execution" | "approver" | "change" | "export";
  /** The statuses that may follow. With none, the request has ended. */
  readonly next: readonly RequestStatus[];
}

export const STATUS_RULES: Readonly<Record<RequestStatus, StatusRule>> = {
  open: { waitsFor: "export", next: ["complete", "rejected", "cancelled"] },
  previewing: {
    waitsFor: "execution",
    next: ["awaiting", "approved", "disposing", "held", "blocked", "cancelled", "failed"],
  },
  awaiting: { waitsFor: "approver", next: ["approved", "rejected", "cancelled"] },
  approved: { waitsFor: "execution", next: ["running", "blocked", "cancelled", "failed"] },
  running: { waitsFor: "execution", next: ["awaiting", "approved", "disposing", "held"] },
  disposing: { waitsFor: "execution", next: ["held", "complete"] },
  held: { waitsFor: "change", next: ["previewing", "cancelled"] },
  blocked: { waitsFor: "change", next: ["previewing", "approved", "cancelled"] },
  complete: { next: [] },
  rejected: { next: [] },
  cancelled: { next: [] },
  failed: { next: [] },
};

interface HasStatus {
  readonly status: RequestStatus;
}

export function mayBecome({ status }: HasStatus, next: RequestStatus): boolean {
  return STATUS_RULES[status].next.includes(next);
}

export function hasEnded({ status }: HasStatus): boolean {
  return STATUS_RULES[status].next.length === 0;
}

/** It was rejected or cancelled, or it failed. */
export function hasEndedUndone(request: HasStatus): boolean {
  return hasEnded(request) && request.status !== "complete";
}

/** It needs a running execution, as opposed to a person or the release of a hold. */
export function isActive({ status }: HasStatus): boolean {
  return STATUS_RULES[status].waitsFor === "execution";
}
