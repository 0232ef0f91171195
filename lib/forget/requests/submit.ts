import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { pinJson } from "../../storage/journal/pins.ts";
import { REQUEST_FORMAT, type Request, type RequestKind, type Source } from "./request.ts";
import { newRequestId, newRun } from "./request-id.ts";
import { createRequest, openRequests } from "./request-table.ts";
import type { StoredRoots } from "./roots.ts";

/** Beyond its roots, a policy removes at most this many objects before a person has to look. */
export const DEFAULT_CASCADE_LIMIT = 10_000;

/** Any other kind is approved by being asked for. */
const FIRST_STATUS: Partial<Record<RequestKind, Request["status"]>> = {
  forget: "previewing",
  disposal: "disposing",
  replay: "disposing",
  access: "open",
  search: "previewing",
};

export interface Submission {
  readonly kind: RequestKind;
  /** An opaque principal, or `policy:<name>`. */
  readonly by: string;
  readonly roots?: StoredRoots | undefined;
  readonly source?: Source | undefined;
  readonly replay?: Request["replay"];
  readonly register?: Request["register"];
  readonly verify?: Request["verify"];
  readonly search?: Request["search"];
  readonly isQuick?: Request["isQuick"];
  readonly deletionPass?: Request["deletionPass"];
  /** For a Forget: authorizes it in the requester's name, within a policy's bounds. Other kinds need no approval. */
  readonly standing?: { readonly cascadeLimit?: number } | undefined;
}

/**
 * Records a request without starting its execution. A caller that has chosen the id and the run passes them as `names`.
 */
export async function recordRequest(
  ctx: Context,
  store: string,
  submission: Submission,
  names?: Pick<Request, "id" | "run">,
): Promise<Request> {
  const { kind, by, roots, source, standing } = submission;
  await enter(ctx, store);
  const id = names?.id ?? newRequestId(ctx, store);
  const now = ctx.clock.now();
  const isApproved = kind === "forget" ? standing !== undefined : kind !== "access";
  const request: Request = {
    format: REQUEST_FORMAT,
    id,
    store,
    kind,
    // What is deleted needs no preview: nobody is asked, and its plan never takes more.
    status: (roots?.cause === "deleted" ? undefined : FIRST_STATUS[kind]) ?? "approved",
    requestedBy: by,
    requestedAt: now,
    updatedAt: now,
    run: names?.run ?? newRun(ctx, id),
    roots: roots && (await pinJson(ctx, store, roots)),
    source,
    replay: submission.replay,
    register: submission.register,
    verify: submission.verify,
    search: submission.search,
    isQuick: submission.isQuick,
    deletionPass: submission.deletionPass,
    approval: isApproved ? { by, at: now, scope: "cascade", ...standing } : undefined,
    tries: 0,
    results: [],
  };
  await createRequest(ctx, request);
  ctx.log("request_created", { store, request: id, kind });
  return request;
}

export async function submitRequest(ctx: Context, store: string, submission: Submission): Promise<Request> {
  const request = await recordRequest(ctx, store, submission);
  await ctx.workflow.start(request.id, request.run);
  return request;
}

/** Joins a cleanup or backup that is already on its way, unless that verifies less. */
export async function submitOnce(
  ctx: Context,
  store: string,
  kind: "cleanup" | "backup",
  by: string,
  terms: Pick<Submission, "verify" | "isQuick"> = {},
): Promise<Request> {
  const isUnderWay = (request: Request): boolean =>
    request.kind === kind &&
    (request.status === "approved" || request.status === "running") &&
    (!terms.verify || request.verify === terms.verify);
  return (await openRequests(ctx, store)).find(isUnderWay) ?? submitRequest(ctx, store, { kind, by, ...terms });
}

/** Only the dispose step may delete, so anyone else asks for it. */
export function requestDisposal(ctx: Context, store: string, source?: Source): Promise<Request> {
  return submitRequest(ctx, store, { kind: "disposal", by: "policy:disposal", source });
}
