import { z } from "zod";
import { REGIMES } from "../../../forget/requests/register-terms.ts";
import { answer, extension, personSummary, requestView } from "../../../forget/requests/schemas.ts";
import { time } from "../../../kernel/common/schemas.ts";

/** Who may see free text, and ask about a person by name. */
export const REGISTRARS = ["request", "approve", "audit"] as const;

export const ticket = z.string().trim().min(1).max(256);

/** The input fields with which a request is entered in the register. */
export const filing = {
  reason: z.string().max(4000).optional().describe("Free text, kept only until the request ends"),
  ticket: ticket.optional().describe("Kept until the request ends, and as a handle afterwards"),
  regime: z.enum(REGIMES).optional().describe("Sets the due date. The default is `gdpr` if people are named."),
  receivedAt: time.optional().describe("When the person asked, in milliseconds since the epoch. The default is now."),
};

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
    .array(
      personSummary.partial().extend({
        handle: z.string(),
        rows: z.array(z.int()).readonly().optional().describe("Those that name the person, in the list that was filed"),
      }),
    )
    .describe("In the order named. There is no outcome before the first pass, or in an access request."),
  answer: answer.optional().describe("The export that closed an access request"),
  askerKnown: z.boolean().optional().describe("Of an access request: whether its identifier led to anyone"),
  askerErased: z.boolean().optional().describe("An access request is open, and its person has been erased since"),
});

const refusal = z.object({ code: z.string(), message: z.string() });

/** One item of a bulk call: its request as it now stands, or why it was refused. */
export function attempted<Shape extends z.ZodRawShape>(
  item: Shape,
): z.ZodUnion<[z.ZodObject<Shape & { request: typeof requestView }>, z.ZodObject<Shape & { error: typeof refusal }>]> {
  return z.union([z.object({ ...item, request: requestView }), z.object({ ...item, error: refusal })]);
}
