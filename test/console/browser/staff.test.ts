import { expect, it } from "vitest";
import { connect } from "../../../lib/index.ts";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { button, confirmWith, expectText, inspect } from "./browser.ts";
import { deploy, signIn } from "./deployment.ts";
import { suiteConsole } from "./installation.ts";
import { USER_NAME } from "./issuer.ts";

const setUp = suiteConsole();

it("shows actors by name, in one look-up, until an owner erases the name", async () => {
  const { url, ctx, store, open, openAs } = await setUp();
  await store.create();
  const tokenOf = (subject: string, grant: string) => issueLocalToken(ctx, { subject, grants: [grant], seconds: 3600 });
  const visit = async (token: string, path: string) => open(`${url}/stores/${store.name}/${path}#token=${token}`);
  const [named, unnamed] = [
    await tokenOf("Sample Clerk", `${store.name}:request`),
    await tokenOf("job", `${store.name}:request`),
  ];
  for (const token of [named, named, unnamed])
    await (await connect(url, { token })).store(store.name).requestAccess("ada");
  const clerk = await visit(named, "requests");
  await expectText(clerk, "Signed in as Sample Clerk");
  const auditor = await openAs(["audit"], "status");
  await expectText(auditor, "Signed in as audit");
  const lookUps: string[] = [];
  auditor.on("request", (request) => request.url().endsWith("/staff/names") && lookUps.push(request.postData()));
  const actors = () => auditor.locator("td[data-title=By]").allTextContents();

  await auditor.getByRole("link", { name: "Activity" }).click();
  await expect.poll(actors).toEqual([expect.stringMatching(/^p-/), "Sample Clerk", "Sample Clerk"]);
  expect(lookUps.map((body) => JSON.parse(body).principals.length)).toEqual([2]);

  const owner = await visit(await tokenOf("owner", "*:owner"), "settings");
  await button(owner.getByRole("row", { name: "Never recorded" }), "Set name").click();
  await owner.getByRole("dialog").getByRole("textbox").fill("Nightly job");
  await button(owner, "Save").click();
  await expectText(owner, "Set by an owner");
  await button(owner.getByRole("row", { name: "Sample Clerk" }), "Erase name").click();
  await confirmWith(owner, "erase");
  await expectText(owner, /^Erased$/);
  await inspect(owner, "settings");
  await Promise.all([clerk.waitForResponse("**/staff/introduce"), clerk.reload()]);
  await auditor.reload();

  await expect.poll(actors).toEqual(["Nightly job", expect.stringMatching(/^p-/), expect.stringMatching(/^p-/)]);
});

it("takes a name from the provider's ID token, and lets an admin set a pattern", async () => {
  const { ctx, store, open } = await setUp();
  await store.create();
  const { url } = await deploy(ctx, [`${store.name}:admin`], { likeCognito: true });
  const page = await open(`${url}/stores/${store.name}/settings`);

  await signIn(page);
  await button(page, "Set a pattern").click();
  await page.getByLabel("Patterns, separated by commas").fill("CASE-#");
  await button(page, "Save").click();

  await expectText(page, "Those that look like CASE-#");
  await expectText(page, `Signed in as ${USER_NAME}`);
});
