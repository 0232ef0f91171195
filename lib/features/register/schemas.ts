import { z } from "zod";
import { REGIMES } from "../../forget/requests/register-terms.ts";
import { answer, extension, personSummary, requestView } from "../../forget/requests/schemas.ts";
import { REQUEST_STATUSES } from "../../forget/requests/status.ts";
import { time } from "../../kernel/common/schemas.ts";
import { standing } from "../../store/people/schemas.ts";
import { destinationName, outsideCopy } from "../outside/schemas.ts";
import { isPattern, MAX_PATTERNS, PATTERN_RULE } from "./ticket-patterns.ts";
import { DUE_SOON_DAYS, REGISTER_ORDERS, REGISTERED_KINDS } from "./vocabulary.ts";
import { zoneNamed } from "./zones.ts";

export const ticket = z.string().trim().min(1).max(256);

export const ticketPatterns = z
  .array(z.string().refine(isPattern, PATTERN_RULE))
  .max(MAX_PATTERNS, `A store can have at most ${MAX_PATTERNS} patterns.`)
  .readonly()
  .describe("Such as `DSR-#`. A ticket or a hold's case reference that matches one is kept for good.");

export const timeZone = z
  .string()
  .refine((name) => zoneNamed(name) !== undefined, "Expected the name of a time zone, such as Australia/Sydney");

/** The fields with which a request is entered in the register. */
export const filing = z.object({
  reason: z.string().max(4000).optional().describe("Free text, kept only until the request ends"),
  ticket: ticket
    .optional()
    .describe("Kept for good if it matches one of the store's `ticketPatterns`, and otherwise until the request ends"),
  regime: z.enum(REGIMES).optional().describe("Sets the due date. The default is `gdpr` if people are named."),
  receivedAt: time.optional().describe("When the person asked, in milliseconds since the epoch. The default is now."),
  timeZone: timeZone.optional().describe("In which its days are counted. The default is UTC."),
});

export const registeredPerson = personSummary.partial().extend({
  handle: z.string(),
  rows: z.array(z.int()).readonly().optional().describe("Those that name the person, in the list that was filed"),
});

export const registerEntry = z.object({
  request: requestView,
  regime: z.enum(REGIMES),
  receivedAt: time,
  dueAt: time.optional(),
  timeZone: z.string().optional().describe("In which its days are counted, if not UTC"),
  extension: extension.optional(),
  endedAt: time.optional(),
  overdue: z.boolean().describe("Open past its due date, or ended after it"),
  dueSoon: z.boolean().optional().describe(`Open, and due within ${DUE_SOON_DAYS} days`),
  reason: z.string().optional(),
  ticket: z.string().optional(),
  ticketKept: z.boolean().optional().describe("The ticket matched a pattern, and outlives the request"),
  ticketHandle: z.string().optional(),
  follows: z.string().optional().describe("Of a follow-up: the erasure that found nobody, for want of an alias"),
  people: z
    .array(registeredPerson)
    .describe("In the order named. There is no outcome before the first pass, or in an access request."),
  tasks: z
    .array(z.object({ id: z.string(), destination: z.string() }))
    .optional()
    .describe("What it left to be erased by hand, and nobody has marked destroyed"),
  answer: answer.optional().describe("The export that closed an access request"),
  askerKnown: z.boolean().optional().describe("Of an access request: whether its identifier led to anyone"),
  askerErased: z.boolean().optional().describe("An access request is open, and its person has been erased since"),
});

export const itemError = z.object({ code: z.string(), message: z.string() });

export const registerQuery = z.object({
  kind: z.enum(REGISTERED_KINDS).optional(),
  open: z.boolean().optional(),
  status: z.enum(REQUEST_STATUSES).optional(),
  overdue: z.boolean().optional(),
  dueSoon: z.boolean().optional(),
  outstanding: z.boolean().optional().describe("Only those with `tasks`"),
  order: z
    .enum(REGISTER_ORDERS)
    .optional()
    .describe(
      "The default is `newest`. `due` gives open requests, soonest due first, and then ended ones, newest first.",
    ),
  ticket: ticket.optional(),
  after: z.string().min(1).max(128).optional().describe("The `next` of the page before"),
});

export const cautions = z.object({
  redacts: z.int().describe("Signed documents and messages that lose their personal part, now or when holds end"),
  heldRedacts: z.int().describe("Those of them that are held"),
  shared: z.int().describe("Revisions that go, now or when holds end, and are also about people who stay"),
  otherPeople: z.int(),
  unanswered: z.array(z.string()).describe("Open access requests of people whom it erases"),
  notFound: z.int().describe("Identifiers that match nobody"),
  onlyInBackups: z.boolean(),
});

export const outsideSystem = destinationName.extend({
  state: z
    .enum(["confirmed", "awaited", "failing", "pending", "not-called", "task-open", "task-done"])
    .describe(
      "`awaited`: it has taken its calls, and not acknowledged them. `not-called`: nothing was for it to erase.",
    ),
  failure: z.object({ code: z.string(), at: time }).optional(),
  task: outsideCopy.optional(),
});

export const review = z.object({
  request: requestView.describe("Its preview says what is held now"),
  streams: z.object({ count: z.int(), names: z.array(z.string()).readonly() }).describe("Held ones included"),
  cautions: cautions.optional().describe("If they were asked for, and it awaits approval"),
});

export const personHistory = z.object({
  status: standing,
  handle: z.string().describe("What stands for this identifier in the register and its export"),
  entries: z
    .array(registerEntry)
    .describe("Erasures and access requests, newest first. The `people` of each is this person alone."),
  hitsLeft: z
    .int()
    .optional()
    .describe("Unless they are present: how many hits of their erasures' searches are still stored, if any are"),
});
