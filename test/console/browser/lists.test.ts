import { readFile } from "node:fs/promises";
import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { savedWorkbook } from "../../features/people-list/workbook.ts";
import { button, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

const upload = (page: Page, name: string, content: string | Buffer) =>
  page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

async function openLists() {
  const { store, openAs } = await setUp();
  await store.save("note", "a", { about: ["user-1"] });
  await store.alias("user-1", ["a@example.org", "a2@example.org"]);
  const page = await openAs(["request"], "forget");
  await page.getByText("A list of people").click();
  return { store, page };
}

it("offers both choices for filtered rows, and forgets the choice with the file", async () => {
  const { page } = await openLists();
  await page.getByLabel("Column", { exact: true }).fill("A");
  await page.getByLabel("Sheet", { exact: true }).fill("March");

  await upload(page, "march.xlsx", savedWorkbook("hidden", "libreoffice"));
  await expectText(page, "hides or filters out rows 3-4");
  await inspect(page, "list-hidden");
  await button(page, "Use only what is displayed").click();
  await expectText(page, "Hidden, and skipped: rows 3-4.");
  await expectText(page, "2 people");

  await upload(page, "april.xlsx", savedWorkbook("hidden", "openpyxl"));
  await expect.poll(() => page.getByLabel("Sheet", { exact: true }).inputValue()).toBe("");
  await page.getByLabel("Column", { exact: true }).fill("A");
  await page.getByLabel("Sheet", { exact: true }).fill("March");
  await button(page, "Read again").click();
  await button(page, "Include what is hidden").click();
  await expectText(page, "4 people");
});

it("says how to read a Windows CSV, and does not read the next file in its encoding", async () => {
  const { page } = await openLists();
  const list = "Email\nzoë@example.org\n";

  await upload(page, "windows.csv", Buffer.from(list, "latin1"));
  await expectText(page.getByRole("alert"), "the setting “Encoding”: windows-1252 for Excel's CSV");
  expect(await page.getByRole("alert").textContent()).not.toContain("--");
  await inspect(page, "list-encoding");
  await page.getByLabel("Encoding").selectOption("windows-1252");
  await button(page, "Read again").click();
  await expectText(page.getByRole("table", { name: "People" }), "zoë@example.org");

  await upload(page, "unicode.csv", list.replace("zoë", "josé"));

  await expectText(page.getByRole("table", { name: "People" }), "josé@example.org");
  expect(await page.getByLabel("Encoding").inputValue()).toBe("utf-8");
});

it("skips a footer, counts an alias once, and gives the list back with its outcomes", async () => {
  const { store, page } = await openLists();
  const list = "Email\nOne <a@example.org>\nb@example.org\na2@example.org\nTotal: 3\n";

  await upload(page, "march.csv", list);
  await expectText(page, /Row 5 .* is not one email address/);
  await page.getByLabel("Skip rows").fill("5");
  await button(page, "Read again").click();
  await expectText(page.getByRole("row", { name: "a2@example.org" }), "Same person as row 2");
  await expectText(page, "2 people");
  await inspect(page, "list-skipped");
  await button(page, "Request this Forget…").click();
  await button(page, "Send for approval").click();
  await expectText(page, "Outcomes by row");
  const request = await store.waitFor(page.url().split("/").at(-1) as string);
  await store.waitFor(await store.approve(request));
  await expectText(page.getByRole("table", { name: "Rows" }), "Nothing found");

  await upload(page, "other.csv", list.replace("b@", "c@"));
  await expectText(page, "This is not the list from which the request was filed");
  await inspect(page, "list-outcomes");
  const [download] = await Promise.all([page.waitForEvent("download"), upload(page, "march.csv", list)]);

  expect(download.suggestedFilename()).toBe("march-outcomes.csv");
  expect((await readFile(await download.path(), "utf8")).split("\r\n").slice(1, -1)).toEqual([
    "One <a@example.org>,erased,,complete",
    "b@example.org,nothing found,,complete",
    "a2@example.org,erased,2,complete",
    "Total: 3,skipped,,",
  ]);
});
