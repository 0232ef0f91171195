import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { readArchive } from "../../support/zip.ts";
import { button, confirmWith, downloaded, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

async function downloadArchive(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download archive").click()]);
  return readArchive(await download.path());
}

async function previewClosure(page, date: string) {
  await button(page, "Close the account…").click();
  await page.getByLabel("The account closes on").fill(date);
  await button(page, "Continue").click();
}

it("says what a closure erases and when, and still gives the records as JSON Lines", async () => {
  const { store, openAs } = await setUp();
  await saveDocument(store, 1, "completed");
  const page = await openAs(["admin"], "retention");

  await previewClosure(page, "2100-03-01");
  await expectText(page, "From 31 Mar 2100, 00:00 UTC, every finished document and every message");
  await inspect(page, "closure");
  await confirmWith(page, "erase");

  await expectText(page, "The archive can be downloaded until 31 Mar 2100");
  expect(await downloaded(page, "Records as JSON Lines")).toMatch(/"type":"end","documents":1/);
});

it("gives 30 days after a closure that is dated in the past, and one zip with everything", async () => {
  const { store, openAs } = await setUp();
  const id = await saveDocument(store, 1, "completed");
  const recording = randomBytes(17 * 2 ** 20);
  await store.save("../recording", recording);
  const page = await openAs(["admin", "read"], "retention");

  await previewClosure(page, "2020-01-01");
  const stated = await page
    .getByText("every finished document and every message")
    .locator("time")
    .getAttribute("datetime");
  expect(Date.parse(stated)).toBeGreaterThan(Date.now() + 28 * DAY);
  await confirmWith(page, "erase");
  await expectText(page, "The archive can be downloaded until");
  const { entries } = await downloadArchive(page);

  expect(entries[`documents/${id}.pdf`].sha256).toBe(sha256(await store.documents.pdf(id)));
  expect(entries["artifacts/000/0000001-recording.bin"].sha256).toBe(sha256(recording));
  await expectText(page, "The archive is complete");
});

it("says that artifacts were left out, and offers no file when the download breaks off", async () => {
  const { store, openAs } = await setUp();
  await saveDocument(store, 1, "completed");
  await store.save("note", "private");
  const page = await openAs(["admin"], "retention");

  expect((await downloadArchive(page)).summary).toMatchObject({ pdfs: 1, artifacts: 0, artifactsWithheld: true });
  await expectText(page, "The store's ordinary artifacts were left out");
  await inspect(page, "archive-incomplete");
  await page.keyboard.press("Escape");

  const downloads = [];
  page.on("download", (download) => downloads.push(download));
  await page.route("**/archive/artifacts", (route) => route.abort());
  await button(page, "Download archive").click();
  await page.getByText("Nothing was downloaded").waitFor();
  expect(downloads).toEqual([]);
});

it("gives the exact end in the reader's zone, on every page and to every role, until an admin reopens", async () => {
  const { store, openAs } = await setUp();
  await saveDocument(store, 1, "completed");
  const page = await openAs(["admin"], "retention", { timezoneId: "Australia/Sydney" });
  const banner = (on) => on.getByRole("region", { name: "Account closure" });
  const end = "1 Feb 2100, 00:00 GMT+11 (31 Jan 2100, 13:00 UTC)";

  await previewClosure(page, "2100-01-02");
  await expectText(page, `From ${end}`);
  await confirmWith(page, "erase");
  await expectText(banner(page), `can be downloaded until ${end}`);
  expect((await store.closure()).downloadUntil).toBe(Date.parse("2100-01-31T13:00Z"));

  for (const [role, path] of [
    ["read", "artifacts"],
    ["write", "status"],
    ["approve", "requests"],
  ]) {
    const other = await openAs([role], path);
    await expectText(banner(other), "until 31 Jan 2100, 13:00 UTC");
    expect(await button(other, "Reopen").count()).toBe(0);
  }
  await page.getByRole("link", { name: "Backups" }).click();
  await expectText(banner(page), "This account closes on 2 Jan 2100, 00:00 GMT+11");
  await inspect(page, "closure-banner");
  await button(page, "Reopen").click();
  await button(page, "Reopen the account").click();

  await expect.poll(() => banner(page).count()).toBe(0);
  expect(await store.closure()).toBeUndefined();
});
