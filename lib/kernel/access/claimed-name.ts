import type { JWTPayload } from "jose";

export const MAX_NAME_LENGTH = 128;

/** Cognito's user names are UUIDs when people sign in by address, and those say no more than a principal id. */
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** The best name for its holder that a token's claims give. */
export function nameIn(claims: JWTPayload): string | undefined {
  const text = (claim: string): string => (typeof claims[claim] === "string" ? claims[claim] : "");
  const fullName = `${text("given_name")} ${text("family_name")}`;
  return [text("name"), fullName, text("preferred_username"), text("email"), text("username")]
    .map((name) => [...name.replace(/[\s\p{Cc}]+/gu, " ").trim()].slice(0, MAX_NAME_LENGTH).join(""))
    .find((name) => name !== "" && !UUID.test(name));
}
