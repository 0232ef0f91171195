import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { strFromU8, unzipSync } from "fflate";
import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { button, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";
import { lookUp, openTab } from "./person-page.ts";

const ADA = "ada@example.org";
const setUp = suiteConsole();

async function openExport(roles: string[], prepare: (store) => unknown = () => {}) {
  const { store, openAs } = await setUp();
  await store.save("chat/1", "I drink green tea.", { about: [ADA] });
  await store.save("group/kept", "Hello all", { about: [ADA, "user-2"] });
  await store.save("group/secret", "Bob's secret", { about: [ADA, "user-2"] });
  await prepare(store);
  const page = await openAs(roles, "people");
  await lookUp(page, ADA);
  await openTab(page, "Export their data");
  await expectText(page, "group/secret");
  return { store, page };
}

async function downloadZip(page: Page) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download the zip").click()]);
  const files = unzipSync(await readFile(await download.path()));
  await expectText(page, "The export is made");
  return { files, index: JSON.parse(strFromU8(files["index.json"])), name: download.suggestedFilename() };
}

it("exports what was reviewed as a zip, which answers the request and is one outside copy", async () => {
  const video = randomBytes(7 * 2 ** 20);
  const { store, page } = await openExport(["read", "audit"], async (each) => {
    await each.save("video", video, { about: [ADA] });
    await each.requestAccess(ADA);
  });
  await button(page, "group/kept").click();
  await expectText(page.getByRole("dialog"), "Hello all");
  await page.keyboard.press("Escape");
  await page.getByLabel("Include group/kept").check();
  await expectText(page, "1 revision, whole and with ids");
  await inspect(page, "export-review");
  expect(await collect(store.copies())).toEqual([]);

  await button(page, "Export as a zip…").click();
  await inspect(page, "export-confirm");
  const { files, index, name } = await downloadZip(page);

  const bytesOf = (id) => Buffer.from(files[index.files.find((each) => each.id === id).file]);
  expect(index.files.map(({ id }) => id)).toEqual(["chat/1", "group/kept", "video"]);
  expect([String(bytesOf("group/kept")), bytesOf("video").equals(video)]).toEqual(["Hello all", true]);
  expect([Object.keys(files).length, index.withheld.length, name]).toEqual([4, 1, `${index.request}.zip`]);
  expect(JSON.stringify(index)).not.toContain("secret");
  const { entries } = await store.person(ADA);
  expect(entries).toMatchObject([{ request: { status: "complete" }, answer: { exported: 3, shared: 1, withheld: 1 } }]);
  expect(await collect(store.copies())).toMatchObject([{ kind: "subject-export", by: entries[0].answer.by }]);
});

it("records one copy and one entry though the first download fails", async () => {
  const { store, page } = await openExport(["read"]);
  await page.route("**/artifacts/read", (route) => route.fulfill({ status: 400, body: "" }), { times: 1 });

  await button(page, "Export as a zip…").click();
  await button(page, "Download the zip").click();
  await expectText(page.getByRole("dialog"), "which it closes");
  expect((await store.person(ADA)).entries).toMatchObject([{ request: { status: "open" } }]);
  await downloadZip(page);

  expect((await store.person(ADA)).entries).toMatchObject([{ request: { status: "complete" } }]);
  expect(await collect(store.copies())).toHaveLength(1);
});

it("exports nothing if the data has changed since the review", async () => {
  const { store, page } = await openExport(["read"]);
  await store.save("late", "Unseen", { about: [ADA] });

  await button(page, "Export as a zip…").click();
  await button(page, "Download the zip").click();

  await expectText(page, "changed since your review");
  await expect.poll(() => button(page, "Download the zip").isDisabled()).toBe(true);
  expect(await collect(store.copies())).toEqual([]);
  await button(page, "Go back").click();
  await button(page, "Export as a zip…").click();
  expect(await button(page, "Download the zip").isDisabled()).toBe(false);
});

it("lets an approver review an export, and neither make it nor open a payload", async () => {
  const { page } = await openExport(["approve"]);

  await expectText(page, "Someone with the role read makes the export.");
  expect(await page.getByRole("main").getByRole("button").allTextContents()).toEqual(["Look up"]);
});

it("answers an access request from its own page", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat/1", "I drink green tea.", { about: [ADA] });
  const { id } = await store.requestAccess(ADA);
  const page = await openAs(["read", "request"], `requests/${id}`);

  await button(page, "Export as a zip…").click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download the zip").click()]);

  await expectText(page, "1 revision exported");
  expect(download.suggestedFilename()).toBe(`${id}.zip`);
});
