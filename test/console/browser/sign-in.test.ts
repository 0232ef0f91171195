import type { APIGatewayProxyEventV2 } from "aws-lambda";
import { expect, inject, it, onTestFinished } from "vitest";
import { type ApiHandler, createApiHandler } from "../../../lib/adapters/aws/aws-handler.ts";
import { button, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";
import { CLIENT_ID, listen, startIssuer } from "./mock-issuer.ts";

const setUp = suiteConsole();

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

/** The API's Lambda handler, with the settings that the stack gives it. */
async function deploy() {
  const { ctx, store, open } = await setUp();
  await store.save("note", "a");
  const gateway = await listen((request) => throughGateway(handler, request));
  const issuer = await startIssuer(`${gateway.url}/`, [`${store.name}:read`]);
  onTestFinished(gateway.close);
  onTestFinished(issuer.close);
  const signIn = {
    clientId: CLIENT_ID,
    authorizationEndpoint: `${issuer.url}/oauth2/authorize`,
    tokenEndpoint: `${issuer.url}/oauth2/token`,
    logoutEndpoint: `${issuer.url}/logout`,
  };
  const handler = createApiHandler(ctx, {
    oidc: { issuer: issuer.url, clientIds: [CLIENT_ID] },
    console: { directory: inject("consoleDirectory"), signIn },
  });
  const address = `${gateway.url}/stores/${store.name}/artifacts`;
  return { issuer, address, page: await open(address) };
}

it("signs in with PKCE, returns to the page that was asked for, and signs out of the provider", async () => {
  const { issuer, address, page } = await deploy();
  await expectText(page, "Continue to sign-in");
  await inspect(page, "sign-in-provider");

  await button(page, "Continue to sign-in").click();
  await expectText(page.getByRole("table"), "note");
  expect(page.url()).toBe(address);
  await page.reload();
  await button(page, "Sign out").click();

  await expectText(page, "Continue to sign-in");
  expect(issuer.seen.logouts).toBe(1);
});

it("renews a token that is about to expire", async () => {
  const { issuer, page } = await deploy();
  issuer.behaviour.seconds = 30;

  await button(page, "Continue to sign-in").click();

  await expect.poll(() => issuer.seen.renewals).toBe(1);
});

it("says so when the provider refuses", async () => {
  const { issuer, page } = await deploy();
  issuer.behaviour.denies = true;

  await button(page, "Continue to sign-in").click();

  await expectText(page.getByRole("alert"), "access_denied");
});
