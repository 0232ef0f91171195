import { mayBeOnePerson } from "../../kernel/access/keyed-hash.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { conflict, forbidden } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { abortAttempt } from "../../storage/journal/journal.ts";
import { pinJson, pinnedJson } from "../../storage/journal/pins.ts";
import type { EndReason } from "../requests/end-reasons.ts";
import { type Approval, hasEnded, type Request } from "../requests/request.ts";
import { getRequest, updateRequest } from "../requests/request-table.ts";
import type { StoredRoots } from "../requests/roots.ts";
import { settleRequest } from "../requests/settle.ts";
import { mayBecome } from "../requests/status.ts";
import { requestDisposal } from "../requests/submit.ts";
import { restartRequest } from "./resume.ts";
import { withHeldState } from "./shown.ts";

export interface ApprovalInput {
  readonly by: string;
  /** The effect that the approver was shown: `preview.effect` of the request, or `effect` of its explanation. */
  readonly effect: Digest;
  readonly scope?: Approval["scope"] | undefined;
  /** Refuse if the approver made the request. */
  readonly secondPerson: boolean;
}

const wrongStatus = ({ id, status }: Request, action: string): Error =>
  conflict("wrong_status", `Request ${id} is ${status}, so it cannot be ${action}.`);

/** Lets the waiting execution go on, or starts one if none waits any more. */
export async function wakeRequest(ctx: Context, request: Request): Promise<Request> {
  const isWoken = request.token !== undefined && (await ctx.workflow.wake(request.token));
  if (isWoken || hasEnded(request) || (await ctx.workflow.isAlive(request.run))) return request;
  return restartRequest(ctx, request.id, ({ run }) => (run === request.run ? {} : undefined));
}

/** Approves without waking the execution. Approve many first and wake them after, and they share a replacement. */
export async function recordApproval(ctx: Context, id: string, input: ApprovalInput): Promise<Request> {
  const { by, effect, scope = "exact", secondPerson } = input;
  await withHeldState(ctx, await getRequest(ctx, id));
  return updateRequest(ctx, id, (request) => {
    if (request.kind === "access") {
      throw conflict("wrong_kind", `Request ${id} asks for access. It is answered by an export, and erases nothing.`, {
        next: `forgetgate access answer ${id} DIR`,
      });
    }
    if (request.status !== "awaiting") {
      const isRepeat = request.approval?.effect === effect && !request.endedBy;
      if (isRepeat) return undefined;
      throw wrongStatus(request, "approved");
    }
    if (secondPerson && mayBeOnePerson(request.requestedBy, by)) {
      throw forbidden("second_person", "Someone other than the requester has to approve this request.");
    }
    if (request.preview?.effect !== effect) {
      throw conflict(
        "effect_changed",
        "The effect, or what is held of it, has changed since it was shown. Look at the preview again.",
      );
    }
    return { status: "approved", approval: { by, at: ctx.clock.now(), scope, effect }, hasRested: undefined, tries: 0 };
  });
}

export async function approve(ctx: Context, id: string, input: ApprovalInput): Promise<Request> {
  return wakeRequest(ctx, await recordApproval(ctx, id, input));
}

export async function reject(ctx: Context, id: string, by: string, endReason?: EndReason): Promise<Request> {
  const request = await updateRequest(ctx, id, (current) => {
    if (current.status === "rejected") return undefined;
    if (!mayBecome(current, "rejected")) throw wrongStatus(current, "rejected");
    return { status: "rejected", endedBy: by, endReason };
  });
  if (request.register?.hasNote) await requestDisposal(ctx, request.store);
  return wakeRequest(ctx, request);
}

/** Works until `retire`. After that the request rolls forward, and this says so. */
export async function cancel(ctx: Context, id: string, by: string, endReason?: EndReason): Promise<Request> {
  let hadCandidate = false;
  for (let request = await getRequest(ctx, id); request.status !== "cancelled"; ) {
    if (request.status === "running" && request.attempt !== undefined) {
      hadCandidate = true;
      await abortAttempt(ctx, request.store, request.attempt);
      await settleRequest(ctx, id);
    }
    request = await updateRequest(ctx, id, (current) => {
      if (current.status === "running" || current.status === "cancelled") return undefined;
      if (current.status === "disposing") {
        throw conflict("too_late", `Request ${id} has passed the point of no return, and will finish.`);
      }
      if (hasEnded(current)) throw wrongStatus(current, "cancelled");
      return { status: "cancelled", endedBy: by, endReason, blocker: undefined };
    });
  }
  const request = await getRequest(ctx, id);
  const hasText = request.register?.hasNote || request.kind === "search";
  const leavesBytes = hadCandidate || request.source || request.tries > 0 || hasText;
  if (leavesBytes) await requestDisposal(ctx, request.store, request.source);
  return wakeRequest(ctx, request);
}

/** Adds what is damaged to the roots of a blocked Forget. The larger effect is previewed and needs approval. */
export async function includeDamage(ctx: Context, id: string): Promise<Request> {
  const request = await getRequest(ctx, id);
  const { store, damage } = request;
  if (request.status !== "blocked" || damage === undefined || request.roots === undefined) {
    throw conflict("wrong_status", `Request ${id} is not blocked by damage.`);
  }
  const stored = await pinnedJson<StoredRoots>(ctx, store, request.roots);
  const barred = [...stored.barred, ...(await pinnedJson<Handle[]>(ctx, store, damage))];
  const roots = await pinJson(ctx, store, { ...stored, barred });
  return restartRequest(ctx, id, ({ status, approval }) =>
    status === "blocked"
      ? {
          status: "previewing",
          roots,
          // A cascade approval was for other roots.
          approval: approval && { ...approval, scope: "exact" },
          preview: undefined,
          blocker: undefined,
          damage: undefined,
        }
      : undefined,
  );
}
