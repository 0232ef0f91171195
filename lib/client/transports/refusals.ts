import { fromProblem, PROBLEM_MEDIA_TYPE, type Problem } from "../../app/api/definition/problem.ts";
import { type ByErrorCode, type ForgetgateError, failed, forbidden } from "../../kernel/errors/errors.ts";
import { type Answer, byStatus, retryAfterOf } from "./http.ts";
import { passing, type Setback } from "./retrying.ts";

/** Forgetgate's own errors that may pass. Others, such as `damaged`, have a status of 500 and would only come again. */
const OUTCOME_BY_CODE: Readonly<Record<string, Setback["outcome"]>> = {
  iam_unavailable: "not-run",
  idempotency_key_in_use: "not-run",
  rate_limited: "not-run",
  token_keys_unavailable: "not-run",
  bad_body: "failed",
  bad_listing: "failed",
  busy: "failed",
  internal: "failed",
  journal_unavailable: "failed",
  tables_unavailable: "failed",
  unavailable: "failed",
  write_expired: "failed",
} satisfies ByErrorCode<Setback["outcome"]>;

/** The error for an answer that is not a result. */
export async function errorOf(answer: Answer): Promise<ForgetgateError> {
  if (answer.headers.get("content-type") === PROBLEM_MEDIA_TYPE) {
    const problem = (await answer.json()) as Partial<Problem> | null;
    if (problem?.category && problem.code) {
      const error = fromProblem(problem as Problem);
      const outcome = OUTCOME_BY_CODE[error.code];
      return outcome ? passing(error, { outcome, retryAfter: retryAfterOf(answer) }) : error;
    }
  } else {
    await answer.discard();
  }
  if (answer.status === 403) return forbidden("gateway_denied", "The gateway denied the call. Check the IAM policy.");
  return byStatus(answer, failed("bad_response", `${answer.origin} answered ${answer.status}, and not as Forgetgate.`));
}
