import { grantResources, IAM_PREFIX } from "./iam-paths.ts";
import { EVERY_STORE, type Grant, isRole } from "./roles.ts";

type OneOrMany<T> = T | readonly T[];

interface Statement {
  readonly Effect?: string;
  readonly Action?: OneOrMany<string>;
  readonly Resource?: OneOrMany<string>;
  readonly Condition?: object;
}

export interface PolicyDocument {
  readonly Statement?: OneOrMany<Statement>;
}

/** Something that has policies of its own. Its name is unique in its account, whatever its path. */
export interface IamIdentity {
  readonly kind: "role" | "user";
  readonly name: string;
}

const ROLE_SESSION = /^arn:[\w-]+:sts::(\d+):assumed-role\/([^/]+)\/[^/]+$/;
const USER = /^arn:[\w-]+:iam::(\d+):user\/(?:.*\/)?([^/]+)$/;
const GRANT_PATH = new RegExp(`${IAM_PREFIX}/(\\w+)(?:/stores/([\\w.-]+))?/\\*$`);

const listOf = <T>(value: OneOrMany<T> | undefined): T[] => [value ?? []].flat() as T[];

/** `undefined` for a caller whom no grant can name: the root user, a federated user, or one of another account. */
export function iamIdentityOf(apiArn: string, callerArn: string): IamIdentity | undefined {
  const session = ROLE_SESSION.exec(callerArn);
  const [, account, name] = session ?? USER.exec(callerArn) ?? [];
  return name && account === apiArn.split(":")[4] ? { kind: session ? "role" : "user", name } : undefined;
}

/**
 * Whether a statement allows invoking the API unconditionally. A condition cannot be evaluated here, and the gateway's
 * check does not prove that it held, since a broader policy may have let the caller through.
 */
function allowsInvoking({ Effect, Action, Condition }: Statement): boolean {
  return Effect === "Allow" && Condition === undefined && listOf(Action).includes("execute-api:Invoke");
}

/**
 * The grants that the construct wrote into these policies. Resources are compared as text and never as patterns, so a
 * wildcard that happens to cover this API gives nothing. The CDK may spread one grant over several policies.
 */
export function grantsInPolicies(apiArn: string, policies: readonly PolicyDocument[]): Grant[] {
  const statements = policies.flatMap(({ Statement }) => listOf(Statement)).filter(allowsInvoking);
  const allowed = new Set(statements.flatMap(({ Resource }) => listOf(Resource)));
  const mentioned = new Map<string, Grant>();
  for (const resource of allowed) {
    const [, role = "", store = EVERY_STORE] = GRANT_PATH.exec(resource) ?? [];
    if (isRole(role)) mentioned.set(`${store}:${role}`, { store, role });
  }
  return [...mentioned.values()].filter(({ role, store }) =>
    grantResources(apiArn, role, store).every((resource) => allowed.has(resource)),
  );
}
