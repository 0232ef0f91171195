import type { Inferred } from "../../../kernel/common/inferred.ts";
import type { ByErrorCode } from "../../../kernel/errors/errors.ts";
import { type ErrorCategory, ForgetgateError } from "../../../kernel/errors/errors.ts";
import type * as schemas from "./schemas.ts";

/** RFC 9457 problem details, with the members that rebuild the error on the client's side. */
export type Problem = Inferred<typeof schemas.problem>;

export const PROBLEM_MEDIA_TYPE = "application/problem+json";

const CATEGORIES: Readonly<Record<ErrorCategory, { status: number; title: string }>> = {
  invalid: { status: 400, title: "Invalid input" },
  unauthenticated: { status: 401, title: "Not signed in" },
  forbidden: { status: 403, title: "Not allowed" },
  "not-found": { status: 404, title: "Not found" },
  conflict: { status: 409, title: "Conflict" },
  refused: { status: 410, title: "Refused by the gate" },
  failed: { status: 500, title: "Failed" },
};

const STATUS_BY_CODE: Readonly<Record<string, number>> = {
  body_too_large: 413,
  rate_limited: 429,
} satisfies ByErrorCode<number>;

export function statusOfCategory(category: ErrorCategory): number {
  return CATEGORIES[category].status;
}

export function toProblem({ category, code, message, next }: ForgetgateError): Problem {
  const { status, title } = CATEGORIES[category];
  const type = `urn:forgetgate:problem:${category}`;
  return { type, title, status: STATUS_BY_CODE[code] ?? status, detail: message, category, code, next };
}

export function fromProblem({ category, code, detail, next }: Problem): ForgetgateError {
  return new ForgetgateError(category, code, detail, { next });
}
