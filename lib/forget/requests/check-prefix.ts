import { invalid } from "../../kernel/errors/errors.ts";
import { assertText } from "../../kernel/graft/text.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";

/** For a prefix that says what to remove. One that ends in half a character would match ids that no listing shows for it. */
export function checkPrefix(prefix: string): void {
  if (prefix === "") {
    throw invalid("invalid_roots", "The prefix is empty, so it would match every id.", {
      next: "Give some text, or request a Forget of everything.",
    });
  }
  // An id cannot end with a space, but the start of one can.
  assertText(prefix.replace(/(?<=[^ ]) +$/, ""), "prefix");
  if (prefix.startsWith(RESERVED_PREFIX)) {
    throw invalid("reserved_id", `Ids under "${RESERVED_PREFIX}" are Forgetgate's own, and no prefix matches them.`);
  }
}
