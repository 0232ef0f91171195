import type { AccessAnswer } from "../../forget/requests/access-terms.ts";
import type { Request } from "../../forget/requests/request.ts";
import { getRequest, updateRequest } from "../../forget/requests/request-table.ts";
import { requestDisposal } from "../../forget/requests/submit.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { conflict, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Handle, handlesFor } from "../../storage/journal/handles.ts";
import { recordOutsideCopy } from "../outside/copies.ts";
import { withMerged } from "../register/asker.ts";
import type { Filing } from "../register/file-request.ts";
import { indexRequest } from "../register/handle-index.ts";
import { enterAccess } from "./file.ts";
import type { AccessPlan } from "./plan.ts";
import type * as schemas from "./schemas.ts";
import { assertAnswerable } from "./scope.ts";
import { issueStageTicket, readStageTicket } from "./sealed.ts";

/** An export that is on record and under way. It holds handles and counts only. */
interface Handover {
  readonly request: string;
  readonly people: readonly Handle[];
  readonly answer: Omit<AccessAnswer, "listOnly">;
}

export interface Begun extends Inferred<typeof schemas.begunExport> {
  readonly request: string;
  readonly handover: string;
}

export const hasParticulars = ({ timeZone: _zone, ...filing }: Filing): boolean =>
  Object.values(filing).some((field) => field !== undefined);

export async function recordSubjectExport(ctx: Context, store: string, by: string): Promise<string> {
  const { generation } = await enter(ctx, store);
  return (await recordOutsideCopy(ctx, store, { kind: "subject-export", generation, by })).id;
}

export async function begunAs(ctx: Context, store: string, handover: string): Promise<Begun> {
  const { request, answer } = readStageTicket<Handover>(await handlesFor(ctx, store), "handover", handover);
  return { request, copy: answer.copy, handover };
}

/** Comes before any byte leaves: the export gets its entry if it answers none, and is recorded as an outside copy. */
export async function beginExport(
  ctx: Context,
  store: string,
  by: string,
  { plan: sealed, included, filing }: { readonly plan: string; readonly included: number; readonly filing: Filing },
): Promise<Begun> {
  const handles = await handlesFor(ctx, store);
  const plan = readStageTicket<AccessPlan>(handles, "plan", sealed);
  const { people, listedAt, tally } = plan;
  if (included > tally.shared) {
    throw invalid("invalid_input", `The plan has ${tally.shared} shared revisions, so ${included} cannot be included.`);
  }
  if (plan.request !== undefined && hasParticulars(filing)) {
    throw invalid(
      "already_filed",
      `Request ${plan.request} has its reason, ticket, regime and date of receipt already.`,
    );
  }
  const request = await (plan.request ? getRequest(ctx, plan.request) : enterAccess(ctx, store, plan, by, filing));
  assertAnswerable(request);
  const exported = tally.own + included;
  const copy = exported > 0 ? await recordSubjectExport(ctx, store, by) : undefined;
  const counts = { exported, shared: included, withheld: tally.shared - included, lost: tally.lost };
  const answer = { by, listedAt, known: people.length > 0, ...counts, copy };
  const handover: Handover = { request: request.id, people, answer };
  return { request: request.id, copy, handover: issueStageTicket(handles, "handover", handover) };
}

/** Closes the request, once its export is whole. Repeating it changes nothing. */
export async function finishExport(ctx: Context, store: string, handover: string, listOnly: boolean): Promise<Request> {
  const { request: id, people, answer } = readStageTicket<Handover>(await handlesFor(ctx, store), "handover", handover);
  const closed = await updateRequest(ctx, id, async (request) => {
    const { register } = request;
    if (register?.answer?.listedAt === answer.listedAt && register.answer.copy === answer.copy) return undefined;
    assertAnswerable(request);
    if ((await withMerged(ctx, store, people)).some((person) => !people.includes(person))) {
      throw conflict("export_outdated", `The person was merged with another meanwhile, so request ${id} stays open.`, {
        next: `forgetgate access answer ${id} DIR`,
      });
    }
    const askers = register?.askers?.length ? register.askers : people;
    return { status: "complete", register: register && { ...register, askers, answer: { ...answer, listOnly } } };
  });
  await indexRequest(ctx, closed, {});
  if (closed.register?.hasNote) await requestDisposal(ctx, store);
  return closed;
}
