import { invalid } from "../errors/errors.ts";

/** The address is printed in sealed PDFs for good, so a mistake is refused before any is made. */
export function checkPublicUrl(url: string, setting: string): string {
  if (/^https?:\/\/[^\s?#@]+$/.test(url) && URL.canParse(url)) return url;
  throw invalid("invalid_input", `${setting} must be an http or https address with no user, query or fragment.`);
}
