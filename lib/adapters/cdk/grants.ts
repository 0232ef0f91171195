import { Stack, Token, TokenComparison } from "aws-cdk-lib";
import { Grant, type IGrantable } from "aws-cdk-lib/aws-iam";
import { grantResources, NO_ROLE } from "../../kernel/access/iam-paths.ts";
import { EVERY_STORE, isRole, ROLES, type Role } from "../../kernel/access/roles.ts";
import { runsOf } from "../../kernel/common/collections.ts";
import type { Api } from "./api.ts";

/** The CDK moves only whole statements out of a policy that is too large. Two of this size fill a managed policy. */
const RESOURCES_PER_STATEMENT = 18;

function assertGrantable(roles: readonly Role[], stores: readonly string[]): void {
  if (roles.length === 0 || stores.length === 0) throw new Error('A grant needs a role and a store, or ["*"].');
  for (const role of roles) {
    if (!isRole(role)) throw new Error(`${JSON.stringify(role)} is not a role. The roles are ${ROLES.join(", ")}.`);
  }
  assertStoreNames(stores);
}

export function assertStoreNames(stores: readonly string[]): void {
  for (const store of stores) {
    if (store !== EVERY_STORE && !Token.isUnresolved(store) && !/^[\w.-]+$/.test(store)) {
      throw new Error(`${JSON.stringify(store)} is not a store's name. Name each store, or give "*" for all.`);
    }
  }
}

/**
 * Writes a grant into the grantee's own policy, where both the gateway and the API function look for it. Nothing in
 * the API's stack refers to the grantee, so the grantee can be in any stack.
 */
export function grantOnApi(api: Api, grantee: IGrantable, roles: readonly Role[], stores: readonly string[]): Grant {
  assertGrantable(roles, stores);
  const { principalAccount } = grantee.grantPrincipal;
  const { account } = Stack.of(api);
  if (Token.compareStrings(principalAccount ?? account, account) === TokenComparison.DIFFERENT) {
    throw new Error(`The grantee is in account ${principalAccount}. Grant to a role in ${account} that it can assume.`);
  }
  const resources = new Set([
    ...roles.flatMap((role) => stores.flatMap((store) => grantResources(api.arn, role, store))),
    ...grantResources(api.arn, NO_ROLE),
  ]);
  const grant = runsOf(resources, RESOURCES_PER_STATEMENT)
    .map((resourceArns) => Grant.addToPrincipal({ grantee, actions: ["execute-api:Invoke"], resourceArns }))
    .reduce((all, part) => all.combine(part));
  if (!grant.success) throw new Error("The grantee has no policy to hold a grant. Give an IAM role, user or group.");
  return grant;
}
