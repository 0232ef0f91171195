import { z } from "zod";
import { itemError } from "../../../features/register/schemas.ts";
import { requestView } from "../../../forget/requests/schemas.ts";

/** Who may see free text, and ask about a person by name. */
export const REGISTRARS = ["request", "approve", "audit"] as const;

/** One item of a bulk call: its request as it now stands, or why it was refused. */
export function attempted<Shape extends z.ZodRawShape>(
  item: Shape,
): z.ZodUnion<
  [z.ZodObject<Shape & { request: typeof requestView }>, z.ZodObject<Shape & { error: typeof itemError }>]
> {
  return z.union([z.object({ ...item, request: requestView }), z.object({ ...item, error: itemError })]);
}
