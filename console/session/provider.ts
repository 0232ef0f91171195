import { ErrorResponse, UserManager } from "oidc-client-ts";
import { API_PREFIX } from "../../lib/app/api/definition/paths.ts";
import type { SignIn } from "../../lib/app/api/sign-in.ts";
import { failed } from "../../lib/kernel/errors/errors.ts";

/** An OpenID Connect provider, used by the authorization-code flow with PKCE. Tokens stay in the tab's storage. */
export interface Provider {
  accessToken(): Promise<string | undefined>;
  /** It may have the name that the access token lacks. */
  idToken(): Promise<string | undefined>;
  signIn(): Promise<void>;
  /** Ends the provider's own session too, where it has an endpoint for that. */
  signOut(): Promise<void>;
  /** Finishes a sign-in that the provider has just sent back, and gives the page on which it began. */
  finishSignIn(): Promise<string | undefined>;
}

const RENEWAL_RETRY_MILLISECONDS = 5000;

/** Tries until the token has expired or the provider refuses. The session then ends with the token. */
async function renew(users: UserManager): Promise<void> {
  const user = await users.getUser();
  if (!user?.refresh_token || user.expired) return;
  await users.signinSilent().catch((error: unknown) => {
    if (!(error instanceof ErrorResponse)) setTimeout(() => renew(users), RENEWAL_RETRY_MILLISECONDS);
  });
}

function providerFor({ clientId, authorizationEndpoint, tokenEndpoint, logoutEndpoint, scope }: SignIn): Provider {
  const home = `${location.origin}/`;
  const users = new UserManager({
    authority: new URL(authorizationEndpoint).origin,
    metadata: { authorization_endpoint: authorizationEndpoint, token_endpoint: tokenEndpoint },
    client_id: clientId,
    redirect_uri: home,
    scope: scope ?? "openid",
    // Without a refresh token the library would renew in a frame, which the Content-Security-Policy forbids.
    automaticSilentRenew: false,
  });
  users.events.addAccessTokenExpiring(() => void renew(users));
  return {
    accessToken: async () => (await users.getUser())?.access_token,
    idToken: async () => (await users.getUser())?.id_token,
    signIn: () => users.signinRedirect({ state: location.pathname }),
    async signOut() {
      await users.removeUser();
      const query = new URLSearchParams({ client_id: clientId, logout_uri: home, post_logout_redirect_uri: home });
      location.assign(logoutEndpoint ? `${logoutEndpoint}?${query}` : home);
    },
    async finishSignIn() {
      const answer = location.href;
      if (!new URL(answer).searchParams.has("state")) return undefined;
      history.replaceState(null, "", "/");
      return (await users.signinRedirectCallback(answer)).state as string;
    },
  };
}

interface SignInTerms {
  /** There is none in local mode, where a link signs people in. */
  readonly provider: Provider | undefined;
  /** A token expires by the server's clock, and the reader's may be wrong. */
  serverNow(): number;
}

export async function askHowToSignIn(): Promise<SignInTerms> {
  const response = await fetch(`${API_PREFIX}/public/sign-in`, { cache: "no-store" });
  if (!response.ok) throw failed("bad_response", `The server answered ${response.status} when asked how to sign in.`);
  const { signIn }: { signIn: SignIn | null } = await response.json();
  const ahead = Date.parse(response.headers.get("date") ?? "") - Date.now() || 0;
  return { provider: signIn ? providerFor(signIn) : undefined, serverNow: () => Date.now() + ahead };
}
