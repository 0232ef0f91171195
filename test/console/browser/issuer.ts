import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import { listen } from "./listen.ts";

export const CLIENT_ID = "console";
/** As with Cognito, only the ID token has it. */
export const USER_NAME = "Sample User";
export const AUDIENCE = "urn:forgetgate:api";

/** The provider's own pages would load a font from the internet. */
const page = (body: string) => `<!doctype html><title>Provider</title>${body}`;

const LOGIN = page(`<form method="post"><button>Log in</button><button formaction="?deny">Deny</button></form>`);

/** `oidc-provider` on loopback, with one public client and one user, whose access tokens carry `claims`. */
export async function startIssuer(consoleUrl: string, claims: object) {
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  /** A test may change these at any time. */
  const terms = { seconds: 3600, givesRefreshToken: true, isUserKnown: true };
  const seen = { renewals: 0 };

  async function interact(request: IncomingMessage, response: ServerResponse) {
    if (request.method === "GET") return response.setHeader("content-type", "text/html").end(LOGIN);
    if (request.url.endsWith("?deny"))
      return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId: "sample-user", clientId: CLIENT_ID });
    grant.addOIDCScope("openid");
    const result = { login: { accountId: "sample-user" }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  const url = await listen((request, response) =>
    request.url.startsWith("/interaction/") ? interact(request, response) : provider.callback()(request, response),
  );
  const provider = new Provider(url, {
    clients: [
      {
        client_id: CLIENT_ID,
        token_endpoint_auth_method: "none",
        grant_types: ["authorization_code", "refresh_token"],
        redirect_uris: [consoleUrl],
        post_logout_redirect_uris: [consoleUrl],
      },
    ],
    jwks: { keys: [await exportJWK(privateKey)] },
    claims: { openid: ["sub", "name"] },
    cookies: { keys: [randomUUID()] },
    routes: { jwks: "/.well-known/jwks.json" },
    ttl: {
      AccessToken: () => terms.seconds,
      IdToken: 3600,
      RefreshToken: 3600,
      Grant: 3600,
      Session: 3600,
      Interaction: 600,
    },
    clientBasedCORS: (_http, origin) => `${origin}/` === consoleUrl,
    findAccount: (_http, sub) =>
      terms.isUserKnown ? { accountId: sub, claims: () => ({ sub, name: USER_NAME }) } : undefined,
    issueRefreshToken: () => terms.givesRefreshToken,
    extraTokenClaims: () => claims,
    renderError(http, { error, error_description }) {
      http.body = `${error}: ${error_description}`;
    },
    features: {
      devInteractions: { enabled: false },
      resourceIndicators: {
        defaultResource: () => AUDIENCE,
        useGrantedResource: () => true,
        getResourceServerInfo: () => ({ scope: "", audience: AUDIENCE, accessTokenFormat: "jwt" }),
      },
      rpInitiatedLogout: {
        logoutSource(http, form) {
          http.body = page(`${form}<button form="op.logoutForm" name="logout" value="yes">Log out</button>`);
        },
        postLogoutSuccessSource(http) {
          http.body = page("Logged out");
        },
      },
    },
  });
  provider.on("grant.success", ({ oidc }) => oidc.params.grant_type === "refresh_token" && seen.renewals++);
  const signIn = {
    clientId: CLIENT_ID,
    authorizationEndpoint: `${url}/auth`,
    tokenEndpoint: `${url}/token`,
    logoutEndpoint: `${url}/session/end`,
  };
  return { url, signIn, terms, seen };
}
