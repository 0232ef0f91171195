import { readFile } from "node:fs/promises";
import { expect, it } from "vitest";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { button, confirmWith, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();
const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true };

it("redacts a document, which a phone then verifies by its code and its PDF without signing in", async () => {
  const { url, store, open, openAs } = await setUp();
  const id = await saveDocument(store, 1, "completed");
  const code = (await store.documents.get(id)).certificate?.code as string;
  const page = await openAs(["read", "void"], `documents/${id}`);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download PDF").click()]);
  const pdf = await readFile(await download.path());
  const phone = await open(`${url}/verify`, PHONE);
  const upload = (buffer: Buffer) =>
    phone.locator("input[type=file]").setInputFiles({ name: "signed.pdf", mimeType: "application/pdf", buffer });
  await phone.getByLabel("Verification code").fill(code);
  await inspect(phone, "verify-phone");
  await button(phone, "Verify").click();
  await expectText(phone, "Matches.");

  await button(page, "Redact…").click();
  await page.getByLabel("Reason").selectOption("subject-request");
  await inspect(page, "redact");
  await confirmWith(page, "redact");
  await expect.poll(async () => (await store.documents.get(id)).personal).toBeUndefined();
  await page.goto(`${url}/stores/${store.name}/documents/${id}`);
  await expectText(page, "This document has been redacted");
  expect(await page.getByText("Sample Signer").count()).toBe(0);
  await inspect(page, "document-redacted");

  await upload(pdf);
  await expectText(phone, "Matches what is kept, redacted on");
  await inspect(phone, "verify-phone-redacted");
  expect(await phone.evaluate("document.documentElement.scrollWidth")).toBe(PHONE.viewport.width);
  await upload(Buffer.concat([pdf, Buffer.from(" ")]));
  await expectText(phone, "This file is not the sealed one");
});

it("applies a shorter period only after a second confirmation", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat/1", "a");
  const page = await openAs(["admin"], "retention");

  await button(page, "Add a period").click();
  await page.getByLabel("Ids that start with").fill("chat/");
  await page.getByLabel("Keep for").fill("10");
  await page.getByLabel("Unit").selectOption("d");
  await button(page, "Continue").click();
  await expectText(page, "This lets data go sooner");
  expect((await store.retention()).prefixes).toEqual([]);
  await inspect(page, "retention-shorten");
  await confirmWith(page, "erase");

  await expectText(page.getByRole("table", { name: "Due items" }), "chat/1");
  expect((await store.retention()).prefixes).toEqual([{ prefix: "chat/", period: "10d" }]);
});
