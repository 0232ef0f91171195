import { setTimeout } from "node:timers/promises";
import { expect, it } from "vitest";
import { button, expectText, inspect } from "./browser.ts";
import { deploy, signIn } from "./deployment.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

async function visit({ roles = ["read"], likeCognito = false, terms = {} } = {}) {
  const { ctx, store, open } = await setUp();
  await store.save("private-note", "a");
  const groups = ["everyone", ...roles.map((role) => `${store.name}:${role}`)];
  const { url, issuer } = await deploy(ctx, groups, { likeCognito });
  Object.assign(issuer.terms, terms);
  const address = `${url}/stores/${store.name}/artifacts`;
  return { url, issuer, address, page: await open(address) };
}

it.each([
  ["an audience", false],
  ["Cognito's claims", true],
])("signs in with PKCE for a token with %s, and returns to the page that was asked for", async (_kind, likeCognito) => {
  const { address, page } = await visit({ likeCognito });
  await expectText(page, "Continue to sign-in");
  expect(await page.getByText("has expired").count()).toBe(0);
  await inspect(page, "sign-in-provider");

  await signIn(page);
  await expectText(page.getByRole("table"), "private-note");
  expect(page.url()).toBe(address);
  await page.reload();

  await expectText(page.getByRole("table"), "private-note");
});

it("signs out of the provider too, and leaves nothing for Back", async () => {
  const { url, page } = await visit();
  await signIn(page);
  await expectText(page, "private-note");

  await button(page, "Sign out").click();
  await button(page, "Log out").waitFor();
  // Cognito knows the return address by this name.
  expect(new URL(page.url()).searchParams.get("logout_uri")).toBe(`${url}/`);
  await page.goBack();
  await expectText(page, "Continue to sign-in");
  expect(await page.content()).not.toContain("private-note");
  await page.goForward();
  await button(page, "Log out").click();

  await button(page, "Continue to sign-in").click();
  await expectText(page, "Log in");
});

it("renews a token before it expires, until the provider refuses", async () => {
  const seconds = 5;
  const { issuer, page } = await visit({ terms: { seconds } });
  await signIn(page);
  await expectText(page, "private-note");

  await setTimeout(1000 * (seconds + 2));
  expect(issuer.seen.renewals).toBeGreaterThan(0);
  expect(await page.getByText("private-note").count()).toBe(1);
  issuer.terms.isUserKnown = false;

  await expectText(page, "Your sign-in has expired");
});

it("shows the sign-in page when an idle page's token expires, and signs in again from it", async () => {
  const { issuer, address, page } = await visit({ terms: { seconds: 8, givesRefreshToken: false } });
  await signIn(page);
  await expectText(page, "private-note");

  await expectText(page, "Your sign-in has expired");
  expect(await page.content()).not.toContain("private-note");
  issuer.terms.seconds = 3600;
  await button(page, "Continue to sign-in").click();

  await expectText(page, "private-note");
  expect(page.url()).toBe(address);
});

it("says so when the provider refuses", async () => {
  const { page } = await visit();

  await button(page, "Continue to sign-in").click();
  await button(page, "Deny").click();

  await expectText(page.getByRole("alert"), "access_denied");
});

it("tells a user with no role that, and not that there are no stores", async () => {
  const { url, page } = await visit({ roles: [] });
  await signIn(page);
  await expectText(page, "You have no role yet");

  await page.goto(url);

  await expectText(page, "You have no role yet");
  expect(await page.getByText(/no stores?\b/i).count()).toBe(0);
  await inspect(page, "no-role");
});
