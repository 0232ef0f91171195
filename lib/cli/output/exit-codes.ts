import type { ErrorCategory } from "../../kernel/errors/errors.ts";

export const EXIT_CODES: Readonly<Record<ErrorCategory, number>> = {
  failed: 1,
  unauthenticated: 1,
  forbidden: 1,
  invalid: 2,
  "not-found": 2,
  conflict: 2,
  refused: 3,
};
