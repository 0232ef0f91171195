import { Button, Code, Stack, Text, Title } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { Link, type NavigateFunction, useNavigate } from "react-router";
import { discoverRoutes } from "../../lib/client/transports/fetch-transport.ts";
import { dropKept } from "../api/kept.ts";
import { useCall } from "../api/queries.ts";
import { authenticateWith, isSignedOut } from "../api/transport.ts";
import { Brand } from "../parts/brand.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { linkToken } from "./link-token.ts";
import { findProvider, type Provider } from "./provider.ts";
import { type Session, SessionContext } from "./session.ts";

interface Setup {
  readonly provider: Provider | undefined;
  readonly routes: Session["routes"];
  readonly refusal: Error | undefined;
}

async function setUp(navigate: NavigateFunction): Promise<Setup> {
  const [provider, routes] = await Promise.all([findProvider(), discoverRoutes(location.origin, { retries: 0 })]);
  // With a provider, a link must not be able to sign someone in as somebody else.
  authenticateWith(provider ? provider.accessToken : linkToken);
  try {
    const page = await provider?.finishSignIn();
    if (page) await navigate(page, { replace: true });
    return { provider, routes, refusal: undefined };
  } catch (refusal) {
    return { provider, routes, refusal: refusal as Error };
  }
}

function SignInPage({ provider, refusal }: Setup): ReactNode {
  useEffect(dropKept, []);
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
            <Text>Your organization’s account decides which stores you see, and what you may do in them.</Text>
            <Button onClick={() => signIn.mutate()}>Continue to sign-in</Button>
          </>
        ) : (
          <Text>
            {linkToken() && "Your link has expired, or is for another data folder. "}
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
  if (isSignedOut(whoami.error)) return <SignInPage {...setup} />;
  const signOut = (): void => {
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
  return <Loaded query={setup}>{(ready) => <Identified setup={ready}>{children}</Identified>}</Loaded>;
}
