import { createHmac } from "node:crypto";
import type { Keys } from "../ports/context.ts";

/** A hash that only the holder of the handle key can compute. Hashes made for different purposes are unrelated. */
export async function keyedHash(keys: Keys, purpose: string, ...parts: readonly unknown[]): Promise<Buffer> {
  return createHmac("sha256", await keys.handleKey())
    .update(JSON.stringify(["forgetgate-access/1", purpose, ...parts]))
    .digest();
}

/** A subject or an IAM session name is often an email address, so only this stand-in is ever recorded. */
export async function principalOf(keys: Keys, issuer: string, subject: string): Promise<string> {
  return `p-${(await keyedHash(keys, "principal", issuer, subject)).toString("hex", 0, 12)}`;
}

/** The user id of an assumed role is `ROLE_ID:SESSION`, and its principal `ROLE.SESSION`, so records tell sessions apart. */
export async function iamPrincipalOf(keys: Keys, userId: string): Promise<string> {
  const [identity = userId, session] = userId.split(":");
  const principal = await principalOf(keys, "aws:iam", identity);
  if (session === undefined) return principal;
  return `${principal}.${(await keyedHash(keys, "session", userId)).toString("hex", 0, 6)}`;
}

/** Whoever assumes a role can choose the session's name, so two sessions of one role may be one person. */
export function mayBeOnePerson(principal: string, other: string): boolean {
  return principal.split(".")[0] === other.split(".")[0];
}
