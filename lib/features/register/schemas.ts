import { z } from "zod";
import { REGIMES } from "../../forget/requests/register-terms.ts";
import { answer, extension, personSummary, requestView } from "../../forget/requests/schemas.ts";
import { time } from "../../kernel/common/schemas.ts";
import { standing } from "../../store/people/schemas.ts";
import { REGISTERED_KINDS } from "./entries.ts";

export const ticket = z.string().trim().min(1).max(256);

/** The fields with which a request is entered in the register. */
export const filing = z.object({
  reason: z.string().max(4000).optional().describe("Free text, kept only until the request ends"),
  ticket: ticket.optional().describe("Kept until the request ends, and as a handle afterwards"),
  regime: z.enum(REGIMES).optional().describe("Sets the due date. The default is `gdpr` if people are named."),
  receivedAt: time.optional().describe("When the person asked, in milliseconds since the epoch. The default is now."),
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
  extension: extension.optional(),
  endedAt: time.optional(),
  overdue: z.boolean().describe("Open past its due date, or ended after it"),
  reason: z.string().optional(),
  ticket: z.string().optional(),
  ticketHandle: z.string().optional(),
  follows: z.string().optional().describe("Of a follow-up: the erasure that found nobody, for want of an alias"),
  people: z
    .array(registeredPerson)
    .describe("In the order named. There is no outcome before the first pass, or in an access request."),
  answer: answer.optional().describe("The export that closed an access request"),
  askerKnown: z.boolean().optional().describe("Of an access request: whether its identifier led to anyone"),
  askerErased: z.boolean().optional().describe("An access request is open, and its person has been erased since"),
});

export const itemError = z.object({ code: z.string(), message: z.string() });

export const registerQuery = z.object({
  kind: z.enum(REGISTERED_KINDS).optional(),
  open: z.boolean().optional(),
  overdue: z.boolean().optional(),
  ticket: ticket.optional(),
  after: z.string().min(1).max(128).optional().describe("The `next` of the page before"),
});

export const review = z.object({
  request: requestView.describe("Its preview says what is held now"),
  streams: z.object({ count: z.int(), names: z.array(z.string()).readonly() }).describe("Held ones included"),
});

export const personHistory = z.object({
  status: standing,
  handle: z.string().describe("What stands for this identifier in the register and its export"),
  entries: z
    .array(registerEntry)
    .describe("Erasures and access requests, newest first. The `people` of each is this person alone."),
});
