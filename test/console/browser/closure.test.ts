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
  await expectText(page, "From 31 Mar 2100 UTC, every finished document and every message");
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
