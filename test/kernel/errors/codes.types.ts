// `npm run typecheck` checks this file. It is never run.
import type { Blocker } from "../../../lib/forget/requests/request.ts";
import * as published from "../../../lib/index.ts";
import { conflict, hasCode, ignoring, isCode } from "../../../lib/kernel/errors/errors.ts";

export function aUserMayNameAnyCode(error: published.ForgetgateError, code: string): unknown[] {
  const listed: published.ErrorCode = "forgotten";
  return [
    published.hasCode(error, listed, code, "from_a_newer_server"),
    error.code === "from_a_newer_server",
    new published.ForgetgateError("refused", code, "Passed on."),
  ];
}

export function theProductMayNameOnlyListedCodes(error: unknown, code: string): Blocker {
  // @ts-expect-error It is misspelt.
  conflict("wrong_statis", "");
  // @ts-expect-error It belongs to another category.
  conflict("forgotten", "");
  // @ts-expect-error It is misspelt.
  hasCode(error, "forgoten");
  // @ts-expect-error It is misspelt.
  ignoring("forgoten");
  // @ts-expect-error It is misspelt.
  isCode(code, "forgoten");
  // @ts-expect-error It is misspelt.
  return { code: "damagd", category: "failed" };
}
