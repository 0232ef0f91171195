import { EVERY_STORE, type Role } from "./roles.ts";

/**
 * An IAM caller names the role that it acts in: `/v1/stores/acme/…` becomes `/iam/v1/read/stores/acme/…`, so that API
 * Gateway can check the role and the store against the caller's policy. The role comes first because a policy's `*`
 * also matches slashes.
 */
export const IAM_PREFIX = "/iam/v1";

/** Stands in the role's place for operations that any signed-in caller may use. */
export const NO_ROLE = "any";

export const STAGE = "$default";

/** Spelled out in policies, because a `*` in a method's place would also match the start of another role's path. */
const METHODS = ["GET", "POST", "PUT"];

/** The `execute-api` resources that a grant allows. `apiArn` ends with the API's id. */
export function grantResources(apiArn: string, role: Role | typeof NO_ROLE, store: string = EVERY_STORE): string[] {
  const base = `${IAM_PREFIX}/${role}`;
  const paths = store === EVERY_STORE ? [`${base}/*`] : [`${base}/stores/${store}`, `${base}/stores/${store}/*`];
  return paths.flatMap((path) => METHODS.map((method) => `${apiArn}/${STAGE}/${method}${path}`));
}
