import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { button, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";
import { rowOf } from "./person-page.ts";

const ADA = "ada@example.org";
const setUp = suiteConsole();

async function previewAda(page: Page) {
  await page.getByLabel("Email address or user id").first().fill(ADA);
  await button(page, "Preview").click();
}

async function send(page: Page): Promise<string> {
  await button(page, "Send for approval").click();
  await page.waitForURL(/requests\//);
  return page.url().split("/").at(-1);
}

it("files an erasure with its search, and with a check of every byte", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat", `I am ${ADA}`, { about: [ADA] });
  await store.save("pasted", `Write to ${ADA}`);
  const page = await openAs(["request", "read"], "forget");

  await previewAda(page);
  await button(page, "Search the store").click();
  await expectText(rowOf(page, "Hits", "pasted"), "Leaves it");
  await expectText(rowOf(page, "Hits", "chat"), "Takes it");
  await inspect(page, "forget-search");
  await button(page, "Request this Forget…").click();
  await page.getByLabel("Check every byte that survives").check();

  expect(await store.waitFor(await send(page))).toMatchObject({ verify: "all", search: { hits: 2 } });
});

it("forgets a span of time, or the whole store", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat", "a");
  const page = await openAs(["request"], "forget");

  await page.getByText("A span of time").click();
  await page.getByLabel("Saved before").fill("2001-01-01");
  await button(page, "Preview").click();
  await expectText(page, "There is nothing to erase");
  await inspect(page, "forget-span");
  await page.getByText("The whole store").click();
  await button(page, "Preview").click();
  await button(page, "Request this Forget…").click();

  expect((await store.waitFor(await send(page))).preview.counts.revisions).toBe(1);
});

it("files an erasure in every store that knows the person", async () => {
  const [here, there, elsewhere] = [await setUp(), await setUp(), await setUp()];
  for (const { store } of [here, there]) await store.save("chat", "a", { about: [ADA] });
  await elsewhere.store.save("prices", "b");
  const grants = [here, there, elsewhere].map(({ store }) => `${store.name}:request`);
  const token = await issueLocalToken(here.ctx, { subject: "clerk", grants, seconds: 3600 });
  const page = await here.open(`${here.url}/stores/${here.store.name}/forget#token=${token}`);

  await previewAda(page);
  await button(page, "In every store…").click();
  await page.getByLabel("Only where the store knows them").check();
  await button(page, "Send them for approval").click();

  await expectText(page, "Filed in 2 stores");
  await expectText(rowOf(page, "Stores", elsewhere.store.name), "Skipped");
  await inspect(page, "forget-everywhere");
  expect((await there.store.person(ADA)).entries).toHaveLength(1);
});
