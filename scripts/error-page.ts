import { statusOfCategory } from "../lib/app/api/definition/problem.ts";
import { EXIT_CODES } from "../lib/cli/output/exit-codes.ts";
import { ERROR_CATEGORIES, type ErrorCategory, type ErrorEntries } from "../lib/kernel/errors/catalog/entry.ts";
import { ERRORS_BY_AREA } from "../lib/kernel/errors/catalog/index.ts";

export const ERROR_PAGE = new URL("../docs/errors.md", import.meta.url);

const INTRODUCTION = `<!-- Written by \`npm run docs:errors\` from lib/kernel/errors/catalog. Make changes there. -->

# Error codes

Look up a code here to learn what caused it and what to do. Every error has a \`code\`, a \`category\` and a message, and
some have a \`next\` step for the case at hand. Match on the code, and log the code: a message may quote ids.
[Concepts](concepts.md) explains words such as generation, journal and witness.

\`\`\`ts
import { type ErrorCode, hasCode } from "forgetgate";

const GONE: ErrorCode[] = ["forgotten", "missing_object"]; // The compiler checks these.
const isGone = (error: unknown): boolean => hasCode(error, ...GONE);
\`\`\`

\`hasCode\` and \`error.code\` allow any text, because you can meet codes that are not listed. A newer server may have more.
A request's \`blocker\`, which says why it failed or waits, has either a listed code or one from the operating system or
AWS, such as \`ENOSPC\` for a full disk. The findings of \`forgetgate doctor\` and a destination's last \`failure\` have codes
of their own.`;

const MEANINGS: Readonly<Record<ErrorCategory, string>> = {
  invalid: "The input is wrong.",
  "not-found": "Something that the call names does not exist.",
  conflict: "The present state does not allow the call.",
  unauthenticated: "The caller is not signed in.",
  forbidden: "The caller may not do this.",
  refused: "The data is gone, or Forgetgate cannot be sure that it may be used.",
  failed: "The work could not be done.",
};

const asCode = (text: string): string => `\`${text}\``;

function table(header: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function categoryTable(): string {
  const rows = ERROR_CATEGORIES.map((each) => [asCode(each), MEANINGS[each], statusOfCategory(each), EXIT_CODES[each]]);
  return table(["Category", "Meaning", "HTTP status", "Exit code"], rows);
}

function codeTable(entries: ErrorEntries): string {
  const rows = Object.entries(entries)
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([code, { categories, cause, remedy }]) => [asCode(code), categories.join(", "), cause, remedy]);
  return table(["Code", "Category", "Cause", "Remedy"], rows);
}

export function errorPage(): string {
  const areas = Object.entries(ERRORS_BY_AREA).flatMap(([title, entries]) => [`## ${title}`, codeTable(entries)]);
  return `${[INTRODUCTION, "## Categories", categoryTable(), ...areas].join("\n\n")}\n`;
}
