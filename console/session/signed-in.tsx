import { Button, Code, Stack, Text, Title } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, type NavigateFunction, useNavigate } from "react-router";
import { discoverRoutes } from "../../lib/client/transports/fetch-transport.ts";
import { useCall } from "../api/queries.ts";
import { endSession, useSessionEnd } from "../api/session-end.ts";
import { authenticateWith } from "../api/transport.ts";
import { Brand } from "../parts/brand.tsx";
import { introduce } from "../parts/principal.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { endSessionAtExpiry } from "./expiry.ts";
import { linkToken } from "./link-token.ts";
import { askHowToSignIn, type Provider } from "./provider.ts";
import { type Session, SessionContext } from "./session.ts";

interface Setup {
  readonly provider: Provider | undefined;
  readonly routes: Session["routes"];
  readonly refusal: Error | undefined;
  readonly hasToken: boolean;
}

async function setUp(navigate: NavigateFunction): Promise<Setup> {
  const [{ provider, serverNow }, routes] = await Promise.all([
    askHowToSignIn(),
    discoverRoutes(location.origin, { retries: 0 }),
  ]);
  // With a provider, a link must not be able to sign someone in as somebody else.
  const token = provider ? provider.accessToken : async () => linkToken();
  authenticateWith(token);
  let refusal: Error | undefined;
  try {
    const page = await provider?.finishSignIn();
    if (page) await navigate(page, { replace: true });
  } catch (error) {
    refusal = error as Error;
  }
  endSessionAtExpiry(token, serverNow);
  return { provider, routes, refusal, hasToken: (await token()) !== undefined };
}

function SignInPage({ provider, refusal, hasToken }: Setup): ReactNode {
  const hasExpired = useSessionEnd() === "refused" && hasToken;
  const signIn = useMutation({ mutationFn: async () => provider?.signIn() });
  return (
    <Stack component="main" className="narrow-page" pt="14vh" maw={480}>
      <title>Sign in · Forgetgate</title>
      <Brand />
      <Stack className="panel" p="xl">
        <Title size="h3">Sign in</Title>
        <Failure error={refusal ?? signIn.error} />
        {provider ? (
          <>
            {hasExpired && <Text fw={600}>Your sign-in has expired, or is not accepted here.</Text>}
            <Text>Your organization’s account decides which stores you see, and what you may do in them.</Text>
            <Button onClick={() => signIn.mutate()}>Continue to sign-in</Button>
          </>
        ) : (
          <Text>
            {hasExpired && "Your link has expired, or is for another data folder. "}
            Open the sign-in link that <Code>forgetgate serve</Code> printed when it started.
          </Text>
        )}
      </Stack>
      <Button component={Link} to="/verify" variant="subtle">
        Verify a document without signing in
      </Button>
    </Stack>
  );
}

function Identified({ setup, children }: { setup: Setup; children: ReactNode }): ReactNode {
  const whoami = useCall("whoami", {});
  // The console works without a name, so a failure here is not shown.
  useQuery({
    queryKey: ["introduce"],
    queryFn: async () => introduce(await setup.provider?.idToken()),
    enabled: whoami.isSuccess,
    staleTime: "static",
  });
  const signOut = (): void => {
    // A browser may keep the page that it leaves, for Back, so the data goes first.
    endSession("signed-out");
    sessionStorage.clear();
    if (setup.provider) void setup.provider.signOut();
    else location.assign("/");
  };
  // Once the caller is known, each page reports a lost connection itself, and the menu stays.
  return (
    <Loaded query={whoami.data ? { ...whoami, error: null } : whoami}>
      {(caller) => <SessionContext value={{ caller, routes: setup.routes, signOut }}>{children}</SessionContext>}
    </Loaded>
  );
}

/** Shows its children to a caller whom the API accepts, and the sign-in page to anyone else. */
export function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const navigate = useNavigate();
  const setup = useQuery({ queryKey: ["setup"], queryFn: () => setUp(navigate), staleTime: "static" });
  const hasEnded = useSessionEnd() !== undefined;
  return (
    <Loaded query={setup}>
      {(ready) => (hasEnded ? <SignInPage {...ready} /> : <Identified setup={ready}>{children}</Identified>)}
    </Loaded>
  );
}
