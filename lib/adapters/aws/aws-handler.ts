import {
  type APIGatewayProxyResult,
  type ApiGatewayRequestContextV2,
  handle,
  type LambdaEvent,
} from "@hono/aws-lambda";
import type { Context as HttpContext } from "hono";
import { createApp } from "../../app/api/app.ts";
import type { ConsoleConfig } from "../../app/api/console-files.ts";
import type { TokenVerifier } from "../../kernel/access/bearer.ts";
import { type GrantCheck, type IamConfig, iamGrantCheck } from "../../kernel/access/iam-grant-check.ts";
import { iamPrincipalOf } from "../../kernel/access/keyed-hash.ts";
import { type OidcConfig, oidcVerifier } from "../../kernel/access/oidc.ts";
import { type Caller, EVERY_STORE, type Grant, isRole } from "../../kernel/access/roles.ts";
import { type ForgetgateError, forbidden, unauthenticated } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";

export interface ApiConfig {
  /** Without it, only IAM callers get in. */
  readonly oidc?: OidcConfig;
  /** Without it, only tokens get in. */
  readonly iam?: IamConfig;
  /** Lets a principal approve their own request. Default: false. */
  readonly allowSelfApproval?: boolean;
  readonly console?: ConsoleConfig;
}

export type ApiHandler = (event: LambdaEvent) => Promise<APIGatewayProxyResult>;

const refuseTokens: TokenVerifier = () =>
  Promise.reject(unauthenticated("token_invalid", "This deployment accepts IAM credentials only."));

function notGranted(claim: Grant | undefined): ForgetgateError {
  const what = claim ? `the role ${claim.store}:${claim.role}` : "a role";
  return forbidden("not_granted", `No grant gives this IAM identity ${what}. A wildcard in a policy is not a grant.`);
}

/**
 * The caller of an IAM route, in the role that the path names. The gateway has checked that some policy allows that
 * role. This also requires an explicit grant, so that a broad wildcard policy gives no access.
 */
async function iamCaller(
  ctx: Context,
  http: HttpContext,
  isGranted: GrantCheck,
  selfApproval: Caller["selfApproval"],
): Promise<Caller> {
  const { rawPath, requestContext }: { rawPath: string; requestContext: ApiGatewayRequestContextV2 } = http.env.event;
  const identity = requestContext.authorizer?.iam;
  if (!identity?.userId) throw unauthenticated("signature_missing", "Routes under /iam need a SigV4 signature.");
  // The policy was checked against the raw path. Dot segments or escapes could route it to another role or store.
  if (rawPath !== http.req.path || rawPath.includes("%")) {
    throw forbidden("path_not_canonical", "A path under /iam can hold no escapes and no dot segments.");
  }
  const role = http.req.param("iamRole") ?? "";
  const claim = isRole(role) ? { store: http.req.param("store") ?? EVERY_STORE, role } : undefined;
  const coversClaim = (grant: Grant): boolean =>
    !claim || (grant.role === claim.role && [EVERY_STORE, claim.store].includes(grant.store));
  if (!(await isGranted(identity, coversClaim))) throw notGranted(claim);
  return { principal: await iamPrincipalOf(ctx.keys, identity.userId), grants: claim ? [claim] : [], selfApproval };
}

/**
 * The Lambda behind an HTTP API (payload format 2.0, `$default` stage) with two routes: `/iam/{proxy+}` with the IAM
 * authorizer, and `$default` with none, because tokens are verified here. It believes the signer that its event
 * names, so nothing but the gateway may invoke it.
 */
export function createApiHandler(ctx: Context, config: ApiConfig): ApiHandler {
  const selfApproval = config.allowSelfApproval ? "always" : "never";
  const isGranted = config.iam && iamGrantCheck(ctx, config.iam);
  return handle(
    createApp(ctx, {
      verifyToken: config.oidc ? oidcVerifier(ctx, config.oidc, selfApproval) : refuseTokens,
      iamCaller: isGranted && ((http) => iamCaller(ctx, http, isGranted, selfApproval)),
      console: config.console,
    }),
  );
}
