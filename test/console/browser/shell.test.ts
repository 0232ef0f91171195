import type { Page } from "playwright-core";
import { expect, it, onTestFinished, vi } from "vitest";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { ensureStore } from "../../../lib/store/access/stores.ts";
import { button, expectText, inspect, PHONE } from "./browser.ts";
import { findCutOff } from "./cut-off.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

const go = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name }).click();

it("shows a time in the reader's zone, and names the zone", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  const { savedAt } = await store.latest("note");
  const inBrisbane = new Date(savedAt + 10 * 3_600_000).toISOString().slice(11, 16);

  const page = await openAs(["read"], "artifacts", { timezoneId: "Australia/Brisbane" });

  await expectText(page.getByRole("table"), `${inBrisbane} GMT+10`);
});

it.each([
  ["a laptop", { width: 1280, height: 500 }],
  ["a phone", PHONE],
])(
  "brings back a search and both scroll positions on %s, and keeps them out of the history",
  async (_name, viewport) => {
    const { store, openAs } = await setUp();
    await store.saveMany(Array.from({ length: 1100 }, (_, turn) => ({ id: `lovelace/${1000 + turn}`, content: "a" })));
    await store.save("other", "b");
    const page = await openAs(["read"], "artifacts", { viewport });
    const table = page.getByRole("region", { name: "Revisions table" });
    await page.getByLabel("Part of an id").fill("lovelace");
    await button(page, "Find").click();
    await expectText(page, "1,100 revisions");
    await button(page, "Show more").click();
    await page.locator("[aria-rowcount='1101']").waitFor();
    await table.evaluate((box) => box.scrollTo(0, box.scrollHeight - 2500));
    await page.evaluate("scrollTo(0, 120)");
    await page.locator("tr[data-index='1050'], tr[data-index='1075']").first().waitFor();
    const place = () =>
      table.evaluate(async (box) => {
        await new Promise((resolve) => setTimeout(resolve, 300));
        const { top } = box.getBoundingClientRect();
        const first = [...box.querySelectorAll("tr[data-index]")].find(
          (row) => row.getBoundingClientRect().bottom > top,
        );
        return [scrollY, first?.getAttribute("data-index")];
      });
    const before = await place();
    expect(await page.evaluate("JSON.stringify([history.state, location.href, sessionStorage])")).not.toContain(
      "lovelace",
    );

    // A real click would first scroll to the link.
    await page.locator("header a").first().dispatchEvent("click");
    await table.waitFor({ state: "detached" });
    await page.goBack();

    await expect.poll(place).toEqual(before);
    expect(before[0]).toBe(120);
    expect(await page.getByLabel("Part of an id").inputValue()).toBe("lovelace");
  },
);

it("starts afresh on a new visit to a page, and at the top of a new search", async () => {
  const { store, openAs } = await setUp();
  await store.saveMany(Array.from({ length: 200 }, (_, turn) => ({ id: `chat/${1000 + turn}`, content: "a" })));
  const page = await openAs(["read"], "artifacts");
  await page.getByRole("region", { name: "Revisions table" }).evaluate((box) => box.scrollTo(0, 3000));
  await expectText(page, "chat/1070");

  await page.getByLabel("Part of an id").fill("chat/11");
  await button(page, "Find").click();
  await expectText(page, "chat/1100");
  await go(page, "Status");
  await go(page, "Artifacts");

  await expectText(page, "chat/1000");
  expect(await page.getByLabel("Part of an id").inputValue()).toBe("");
});

it("says in plain words what is wrong with a field, and what to do", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  const page = await openAs(["read"], "artifacts");

  await page.getByLabel("Part of an id").fill("a".repeat(1025));
  await button(page, "Find").click();

  await expectText(page.getByRole("alert"), "Must have at most 1,024 characters");
  await expectText(page.getByRole("alert"), "What to do: Correct what the message names.");
});

it.each([
  ["a double click", (target) => target.dblclick({ delay: 60 })],
  ["two presses before the page is drawn again", (target) => target.evaluate((it) => [it.click(), it.click()])],
])("makes one backup and one restore on %s", async (_name, pressTwice) => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  const page = await openAs(["owner"], "backups");
  const sent = [];
  page.on("request", (request) => {
    const [, action] = /\/(backups(\/restore)?)$/.exec(request.url()) ?? [];
    if (action && request.method() === "POST" && !request.postDataJSON().dryRun) sent.push(action);
  });

  await pressTwice(button(page, "Back up now"));
  await expectText(page.getByRole("main"), /^Complete$/);
  await go(page, "Backups");
  await button(page, "Restore…").click();
  await expect.poll(() => button(page, "Restore").isEnabled()).toBe(true);
  await pressTwice(button(page, "Restore"));
  await expectText(page, "Signature verified");

  expect(sent).toEqual(["backups", "backups/restore"]);
});

it("shows the sign-in page when the token expires with no call at all, though the reader's clock is wrong", async () => {
  const { url, store, open, ctx } = await setUp();
  await store.save("private-note", "a");
  const token = await issueLocalToken(ctx, { subject: "a", grants: ["*:read"], seconds: 3600 });
  const page = await open("about:blank");
  await page.clock.install({ time: Date.now() + 2 * 3_600_000 });
  await page.goto(`${url}/stores/${store.name}/artifacts#token=${token}`);
  await expectText(page, "private-note");
  await page.route("**/v1/**", () => {});

  await page.clock.fastForward("30:00");
  expect(await page.getByText("private-note").count()).toBe(1);
  await page.clock.fastForward("31:00");

  await expectText(page, "Your link has expired");
  expect(await page.content()).not.toContain("private-note");
});

it.each([
  ["requests", /^Export/],
  ["backups", "Back up now"],
])("shows the sign-in page when a button of %s is pressed after the token has expired", async (path, name) => {
  const { ctx, store, openAs } = await setUp();
  await store.save("note", "a");
  const page = await openAs(["owner"], path);
  await button(page, name).waitFor();
  await expect.poll(() => page.getByText("Loading…").count()).toBe(0);
  const later = vi.spyOn(ctx.clock, "now").mockImplementation(() => Date.now() + 2 * 3_600_000);
  onTestFinished(() => later.mockRestore());

  await button(page, name).click();

  await expectText(page, "Your link has expired");
  expect(await page.getByRole("navigation").count()).toBe(0);
});

it("folds the menu away on a phone", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  const page = await openAs(["owner"], "artifacts", { viewport: PHONE });
  expect((await page.getByRole("heading", { name: "Artifacts" }).boundingBox()).y).toBeLessThan(150);

  await button(page, "Menu").click();
  await inspect(page, "menu");
  await go(page, "Backups");

  await expectText(page, "Managed backups");
  await expect.poll(() => page.getByRole("navigation").isVisible()).toBe(false);
});

it("would notice text that is cut off", async () => {
  const page = await (await setUp()).open("about:blank");

  await page.setContent(`<p style="width:20px;overflow:hidden">truncated</p><p style="width:3000px">whole</p>`);

  expect(await page.evaluate(findCutOff)).toEqual(["the page is 3008 px wide", "“truncated”"]);
});

it("says how many stores the picker leaves out, and finds any of them", async () => {
  const { url, ctx, open } = await setUp();
  const names = Array.from({ length: 60 }, (_, turn) => `tenant-${100 + turn}`);
  for (const name of names) await ensureStore(ctx, name);
  const token = await issueLocalToken(ctx, {
    subject: "a",
    grants: names.map((name) => `${name}:read`),
    seconds: 3600,
  });
  const page = await open(`${url}/stores/tenant-100/artifacts#token=${token}`);

  await page.getByRole("combobox", { name: "Store" }).click();
  await expectText(page, "50 of 60 stores");
  await page.keyboard.type("159");
  await page.getByRole("option", { name: "tenant-159" }).click();

  await page.waitForURL("**/stores/tenant-159/**");
});
