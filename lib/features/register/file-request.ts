import { resolveRoots } from "../../forget/planner/resolve-roots.ts";
import { type RegisterTerms, ticketHandle } from "../../forget/requests/register-terms.ts";
import type { Request, Search } from "../../forget/requests/request.ts";
import type { Roots, StoredRoots } from "../../forget/requests/roots.ts";
import { recordRequest, type Submission } from "../../forget/requests/submit.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { DAY } from "../../kernel/common/time.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Handle, handlesFor } from "../../storage/journal/handles.ts";
import { listDestinations } from "../outside/destinations.ts";
import { keepIdentifiers } from "../outside/given-identifiers.ts";
import { keptFormOf } from "./kept-tickets.ts";
import { pinRowMap } from "./list-rows.ts";
import { pinNamedPeople } from "./named-people.ts";
import { type Note, writeNote } from "./notes.ts";
import type * as schemas from "./schemas.ts";
import { zoneNamed } from "./zones.ts";

/** Today's date in the furthest time zone is still tomorrow in UTC. */
const TIME_ZONE_MILLISECONDS = DAY;
/** Anything earlier is a time in seconds, or a slip in the year. */
const EARLIEST_RECEIPT = Date.UTC(2000, 0);

export type Filing = Inferred<typeof schemas.filing>;

interface FilingExtras extends Pick<Request, "verify"> {
  readonly rowMap?: string | undefined;
  /** Gives the search that was made for these roots. */
  readonly cite?: ((roots: StoredRoots) => Promise<Search>) | undefined;
}

/** What the register will keep of a filing. `people` are the handles of the identifiers that it names. */
export async function registerTermsOf(
  ctx: Context,
  store: string,
  { reason, ticket, regime, timeZone, receivedAt = ctx.clock.now() }: Filing,
  people: readonly Handle[] | undefined,
): Promise<RegisterTerms> {
  if (!(receivedAt >= EARLIEST_RECEIPT && receivedAt <= ctx.clock.now() + TIME_ZONE_MILLISECONDS)) {
    throw invalid("invalid_date", "The date of receipt must lie between the year 2000 and today.");
  }
  return {
    regime: regime ?? (people ? "gdpr" : "none"),
    receivedAt,
    timeZone: timeZone && zoneNamed(timeZone),
    ticket: ticket ? ticketHandle(await handlesFor(ctx, store), ticket) : undefined,
    keptTicket: await keptFormOf(ctx, store, ticket, people),
    hasNote: Boolean(reason || ticket),
  };
}

/** Starts a Forget and enters it in the register. */
export async function fileRequest(
  ctx: Context,
  store: string,
  given: Roots,
  by: string,
  { rowMap, verify, cite, ...filing }: Filing & FilingExtras = {},
): Promise<Request> {
  const roots = await resolveRoots(ctx, store, given);
  const people = [...(given.subject === undefined ? [] : [given.subject]), ...(given.subjects ?? [])];
  const search = await cite?.(roots);
  const terms = await registerTermsOf(ctx, store, filing, roots.subjects);
  const register = {
    ...terms,
    list: rowMap === undefined ? undefined : await pinRowMap(ctx, store, rowMap, people),
    named: await pinNamedPeople(ctx, store, people),
  };
  return submitForget(ctx, store, { by, roots, register, verify, search }, people, filing);
}

/** Starts a Forget, with its note, and with the identifiers as they were given if a destination asks for those. */
export async function submitForget(
  ctx: Context,
  store: string,
  submission: Omit<Submission, "kind"> & { readonly register: RegisterTerms },
  people: readonly string[],
  note: Note = {},
): Promise<Request> {
  const keepsPeople = people.length > 0 && (await listDestinations(ctx, store)).some(({ identifiers }) => identifiers);
  const register = { ...submission.register, hasNote: submission.register.hasNote || keepsPeople };
  const request = await recordRequest(ctx, store, { ...submission, kind: "forget", register });
  if (keepsPeople) await keepIdentifiers(ctx, request, people);
  if (register.hasNote) await writeNote(ctx, request, note);
  await ctx.workflow.start(request.id, request.run);
  return request;
}
