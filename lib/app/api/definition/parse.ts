import type { z } from "zod";
import { issueInWords } from "../../../kernel/common/issue-words.ts";
import { invalid } from "../../../kernel/errors/errors.ts";

const ISSUES_SHOWN = 3;

/**
 * Stops validation at the first wrong type, since describing a million wrong items would take many seconds. Zod
 * documents this mode only for `validate`, which gives no causes, so a test checks that it still works here.
 */
const STOP_AT_WRONG_TYPE: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** Parses what a user sent. The error starts with `source` and names the fields at fault. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown, source: string): z.output<Schema> {
  const result = schema.safeParse(value, { ...STOP_AT_WRONG_TYPE, error: issueInWords });
  if (result.success) return result.data;
  const { issues } = result.error;
  const causes = issues
    .slice(0, ISSUES_SHOWN)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  if (issues.length > ISSUES_SHOWN) causes.push(`and ${issues.length - ISSUES_SHOWN} more`);
  throw invalid("invalid_input", `${source} is not valid. ${causes.join("; ")}`);
}

/**
 * Parses JSON that a user sent. It drops a byte-order mark, and refuses invalid UTF-8, which could change an id
 * unnoticed.
 */
export function parseJsonInput(bytes: Uint8Array | ArrayBuffer, source: string): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (cause) {
    throw invalid("invalid_json", `${source} is not JSON in UTF-8: ${(cause as Error).message}`, { cause });
  }
}
