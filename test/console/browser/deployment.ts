import { getRequestListener } from "@hono/node-server";
import type { APIGatewayProxyEventV2 } from "aws-lambda";
import type { Page } from "playwright-core";
import { inject } from "vitest";
import { type ApiHandler, createApiHandler } from "../../../lib/adapters/aws/aws-handler.ts";
import type { Context } from "../../../lib/kernel/ports/context.ts";
import { button } from "./browser.ts";
import { AUDIENCE, CLIENT_ID, startIssuer } from "./issuer.ts";
import { listen } from "./listen.ts";

/** What API Gateway does in front of the function, with payload format 2.0. */
async function throughGateway(handler: ApiHandler, request: Request): Promise<Response> {
  const { pathname, search, host } = new URL(request.url);
  const event = {
    version: "2.0",
    routeKey: "$default",
    rawPath: pathname,
    rawQueryString: search.slice(1),
    headers: Object.fromEntries(request.headers),
    body: (await request.text()) || undefined,
    isBase64Encoded: false,
    requestContext: { domainName: host, http: { method: request.method, path: pathname, sourceIp: "127.0.0.1" } },
  } as APIGatewayProxyEventV2;
  const { statusCode: status, headers, body, isBase64Encoded } = await handler(event as never);
  return new Response(Buffer.from(body, isBase64Encoded ? "base64" : "utf8"), { status, headers });
}

/** The API's Lambda handler behind a gateway, and a provider whose one user is in `groups`. */
export async function deploy(ctx: Context, groups: string[], { likeCognito = false } = {}) {
  const url = await listen(
    getRequestListener((request) => throughGateway(handler, request), { overrideGlobalObjects: false }),
  );
  const issuer = await startIssuer(
    `${url}/`,
    likeCognito ? { token_use: "access", "cognito:groups": groups } : { groups },
  );
  const accepted = likeCognito ? { clientIds: [CLIENT_ID] } : { audience: AUDIENCE, groupsClaim: "groups" };
  const handler = createApiHandler(ctx, {
    oidc: { issuer: issuer.url, ...accepted },
    console: { directory: inject("consoleDirectory"), signIn: issuer.signIn },
  });
  return { url, issuer };
}

export async function signIn(page: Page) {
  await button(page, "Continue to sign-in").click();
  await button(page, "Log in").click();
}
