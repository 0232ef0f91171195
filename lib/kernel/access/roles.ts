import type { Inferred } from "../common/inferred.ts";
import type * as schemas from "./schemas.ts";

export const ROLES = [
  "read",
  "write",
  "request",
  "approve",
  "hold",
  "restore",
  "void",
  "audit",
  "admin",
  "owner",
] as const;

export type Role = (typeof ROLES)[number];

export const EVERY_STORE = "*";

export type Grant = Inferred<typeof schemas.grant>;

/** Who is calling, as established by a credential and never by the request's body. */
export interface Caller extends Inferred<typeof schemas.identity> {
  /** Where a public call came from, for its rate limit. It is personal data, and is never stored. */
  readonly address?: string | undefined;
  /**
   * The name that their token gives, or else an ID token of theirs. It is personal data, which only the staff directory
   * may keep, and a function is never written out with the rest.
   */
  readonly claimedName?: ((idToken?: string) => Promise<string | undefined>) | undefined;
}

export const ANONYMOUS: Caller = { principal: "anonymous", grants: [], selfApproval: "never" };

/** Whoever can open a local data folder holds its keys, and so owns every store in it. */
export const FOLDER_OWNER: Caller = {
  principal: "local-owner",
  grants: [{ store: EVERY_STORE, role: "owner" }],
  selfApproval: "as-owner",
};

export function isRole(text: string): text is Role {
  return (ROLES as readonly string[]).includes(text);
}

/** Reads `STORE:ROLE` or `*:ROLE`. An identity provider has other groups too, and those grant nothing. */
export function parseGrant(group: string): Grant | undefined {
  const [, store, role] = /^([^:]+):([^:]+)$/.exec(group) ?? [];
  return store && role && isRole(role) ? { store, role } : undefined;
}

/** `owner` includes every role, and no other role includes another. Asking about `*` needs a grant on `*`. */
export function hasRole(caller: Caller, store: string, ...anyOf: readonly Role[]): boolean {
  return caller.grants.some(
    (grant) =>
      (grant.store === EVERY_STORE || grant.store === store) && (grant.role === "owner" || anyOf.includes(grant.role)),
  );
}

export function mayApproveOwn(caller: Caller, store: string): boolean {
  return caller.selfApproval === "always" || (caller.selfApproval === "as-owner" && hasRole(caller, store, "owner"));
}
