import { expect, it } from "vitest";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { button, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const ADA = "ada@example.org";
const setUp = suiteConsole();

it("files an access request, and shows the export that answers it", async () => {
  const { store, openAs } = await setUp();
  await store.save("own", "hello", { about: [ADA] });
  await store.save("group", "hello all", { about: [ADA, "user-2"] });
  const page = await openAs(["request"], "requests");

  await button(page, "File an access request").click();
  await page.getByLabel("Who asks for their data").fill(ADA);
  await button(page, "Enter it in the register").click();
  await expectText(page, "Not made yet");
  await inspect(page, "access-request");
  await store.exportPerson(ADA, { deliver() {} });
  await page.reload();

  await expectText(page, "1 revision exported, 1 withheld");
  expect(await page.getByText(/Receipt|Dispose/).count()).toBe(0);
});

it("shows an overdue access request beside Forgets, offers it no approval, and lets it be rejected", async () => {
  const { store, openAs } = await setUp();
  await store.save("own", "hello", { about: [ADA] });
  await store.forget({ subject: ADA }, { ticket: "DSR-1" });
  await store.requestAccess(ADA, { ticket: "DSR-2", receivedAt: Date.now() - 40 * DAY });
  const page = await openAs(["approve"], "requests");
  const row = page.getByRole("row").filter({ hasText: "DSR-2" });

  await expectText(row, "Awaiting an answer");
  await expectText(row, "Overdue");
  expect([await row.getByRole("checkbox").count(), await page.getByRole("checkbox").count()]).toEqual([1, 2]);
  await inspect(page, "register-with-access");
  await row.getByRole("link").click();
  await button(page, "Reject").click();
  await page.getByLabel("Reason").selectOption("identity-unverified");
  await button(page, "Reject the request").click();

  await expectText(page, "None answered it");
});
