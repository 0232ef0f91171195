import pMap from "p-map";
import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { samplePerson } from "../../../lib/cli/demo/sample-memory.ts";
import { dateIn } from "../../../lib/features/register/zones.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { button, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

const show = (page: Page, view: string) => page.getByRole("radiogroup").getByText(view, { exact: true }).click();
const tickets = (page: Page) => () => page.locator("td[data-title=Ticket]").allTextContents();

it("finds an old overdue request behind 205 newer ones, and sorts them all", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "a", { about: ["ada"] });
  await store.forget({ subject: "ada" }, { ticket: "PRIVACY-2030-0001", receivedAt: Date.now() - 26 * DAY });
  await store.forget({ subject: "ada" }, { ticket: "DSR-2", receivedAt: Date.now() - 40 * DAY });
  await pMap(Array(205).keys(), (n) => store.requestAccess("ada", { ticket: `NEW-${n}` }), { concurrency: 8 });
  const page = await openAs(["approve"], "requests");
  await expectText(page, /^NEW-/);

  await show(page, "Overdue");
  await expect.poll(tickets(page)).toEqual(["DSR-2"]);
  await show(page, "Due soon");
  await expect.poll(tickets(page)).toEqual(["PRIVACY-2030-0001"]);
  await show(page, "All");
  await page.getByLabel("Order").selectOption("due");
  await expect.poll(async () => (await tickets(page)()).slice(0, 2)).toEqual(["DSR-2", "PRIVACY-2030-0001"]);
  await inspect(page, "register-by-due");
});

it("warns of what a hold only puts off, in a single approval and in a bulk one", async () => {
  const { store, openAs } = await setUp();
  await saveDocument(store, 1, "completed");
  await store.save("thread", "a", { about: [samplePerson(2), "bob"] });
  await store.hold({ subject: samplePerson(2) });
  await store.forget({ subject: "stranger" });
  const request = await store.forget({ subject: samplePerson(2) }, { ticket: "DSR-1" });
  const page = await openAs(["approve"], "requests");
  const dialog = page.getByRole("dialog");

  await button(page, "Select all awaiting").click();
  await button(page, "Approve and erase…").click();
  await expectText(dialog, /DSR-1 redacts 1 .* when holds end.* also about 2 other people/);
  await button(page, "Go back").click();
  await page.getByRole("link", { name: request.id.slice(-8) }).click();

  await expectText(page, "This redacts 1 signed document or message when holds end");
  await expectText(page, "Shared with 2 other people");
  await button(page, "Approve and erase…").click();
  await expectText(dialog, "Redacted when holds end");
  await expectText(dialog, "Also about others");
});

it("gives a bulk approval the warnings of a single one, and drops a selection with its filter", async () => {
  const { store, openAs } = await setUp();
  await saveDocument(store, 1, "completed");
  await store.save("thread", "a", { about: [samplePerson(2), "bob"] });
  await store.save("other", "b");
  await store.forget({ subject: samplePerson(2) }, { ticket: "DSR-1" });
  await store.forget({ ids: ["other"] });
  const page = await openAs(["approve"], "requests");
  const dialog = page.getByRole("dialog");

  await button(page, "Select all awaiting").click();
  await button(page, "Approve and erase…").click();

  await expectText(dialog, "This redacts 1 signed document or message");
  await expectText(dialog, /DSR-1 redacts .* takes \d+ revisions? also about \d+ other pe/);
  await inspect(page, "bulk-approval-warnings");
  await button(page, "Go back").click();
  await show(page, "Overdue");
  await expectText(page, "No request matches.");
  await show(page, "All");
  await expectText(page, "DSR-1");
  expect(await page.getByRole("region", { name: "Decision" }).count()).toBe(0);
});

it.each([
  ["Reject", "legal-claims", "needed for legal claims"],
  ["Cancel", "duplicate", "repeats another request"],
])("offers a pattern, and keeps the ticket and the reason through a bulk %s", async (verb, code, inWords) => {
  const { store, openAs } = await setUp();
  await store.save("note", "a", { about: ["ada"] });
  await store.forget({ subject: "ada" }, { ticket: "Ada's letter" });
  await store.requestAccess("ada", { ticket: "DSR-7" });
  const page = await openAs(["approve", "admin"], "requests");
  const setPattern = async (text: string) => {
    await page.getByLabel("Patterns, separated by commas").fill(text);
    await button(page, "Save").click();
  };

  await expectText(page, "Tickets are deleted when their requests end");
  await button(page, "Set a pattern").click();
  await setPattern(".*");
  await expectText(page.getByRole("alert"), "2 to 10 letters");
  await setPattern("DSR-#, CASE-#");
  await button(page, "Change patterns").waitFor();
  for (const box of await page.getByRole("checkbox").all()) await box.check();
  await button(page, new RegExp(`^${verb}`)).click();
  await page.getByLabel("Reason").selectOption(code);
  await button(page, `${verb} 2 requests`).click();

  await expect.poll(tickets(page)).toEqual(["DSR-7", "Not kept"]);
  expect(await page.getByRole("table").getByText(inWords).count()).toBe(2);
  await inspect(page, "register-ended");
});

// At any hour, the date in one of these differs from that in UTC.
it.each(["Australia/Sydney", "Pacific/Kiritimati", "Pacific/Pago_Pago"])(
  "files and extends a request on today's date in %s",
  async (timezoneId) => {
    const { store, openAs } = await setUp();
    await store.save("note", "a", { about: ["ada"] });
    const page = await openAs(["request", "approve"], "requests", { timezoneId });
    const today = dateIn(Date.now(), timezoneId);

    await button(page, "File an access request").click();
    await page.getByLabel("Who asks for their data").fill("ada");
    await button(page, "Enter it in the register").click();
    await button(page, "Extend deadline").click();
    await page.getByLabel("The person was told on").fill(today);
    await button(page, "Extend").click();

    await expectText(page, /^Extended$/);
    expect(await page.getByRole("region", { name: "Answer" }).locator("time").getAttribute("datetime")).toBe(today);
    const [header, row] = (await store.exportRegister()).split("\r\n").map((line) => line.split(","));
    expect(["received", "extension_notified"].map((name) => row[header.indexOf(name)])).toEqual([today, today]);
  },
);
