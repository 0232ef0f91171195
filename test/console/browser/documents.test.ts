import { readFile } from "node:fs/promises";
import { extractText } from "unpdf";
import { expect, it } from "vitest";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { collect } from "../../../lib/client/calls/pages.ts";
import { createDocument } from "../../../lib/features/evidence/events.ts";
import { backdated } from "./backdated.ts";
import { button, confirmWith, downloaded, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

async function search(page, text: string) {
  await page.getByRole("searchbox").fill(text);
  await button(page, "Find").click();
}

it("finds an old document among hundreds by title, signer, address, date, code or id", {
  timeout: 180_000,
}, async () => {
  const { ctx, store, openAs } = await setUp();
  const signers = [{ name: "Zoë Needle", address: "zoe@example.org" }];
  await saveDocument(store, 0, "completed");
  const { id } = await backdated(ctx, Date.now() - Date.UTC(2024, 2, 9, 22), () =>
    createDocument(ctx, store.name, { title: "Boat hire", text: "Terms", signers }, "app"),
  );
  const { code } = (await store.documents.void(id)).document.certificate;
  for (let number = 1; number <= 520; number++) {
    const party = { name: `Sample Signer ${number}`, address: `signer-${number}@example.com` };
    await createDocument(ctx, store.name, { title: `Sample lease ${number}`, text: "Terms", signers: [party] }, "app");
  }
  const page = await openAs(["read"], "documents", { timezoneId: "Australia/Sydney" });
  await expect.poll(() => page.getByRole("row").nth(2).textContent()).toMatch(/Sample lease 520.*Sample Signer 520/);
  await inspect(page, "documents");

  for (const text of ["boat", "zoe needle", "ZOE@example.org", "10 March 2024", "10/3/24", code, id, id.slice(-8)]) {
    await search(page, "nothing like this");
    await expectText(page, "No document matches.");
    await search(page, text);
    await expectText(page, /^1 found in (1 document|522 documents)\./);
    await expectText(page.getByRole("row", { name: "Boat hire" }), "Zoë Needle");
  }
  await page.getByRole("link", { name: "Boat hire" }).click();
  await expectText(page, "zoe@example.org");
  await page.goBack();
  await expectText(page, "1 found in");
  expect(await page.getByRole("searchbox").inputValue()).toBe(id.slice(-8));
});

it("numbers the signers, shows the whole text, and gives an auditor the trail without names", async () => {
  const { store, openAs } = await setUp();
  const signers = Array.from({ length: 7 }, (_, index) => ({
    name: `Sample ${"ABCDEFG"[index]}`,
    address: `s${index}@example.com`,
  }));
  const text = Array.from({ length: 30 }, (_, index) => `Clause ${index + 1} of the terms.`).join("\n");
  const document = await store.documents.create({ title: "Sample pact", text, signers });
  await store.documents.record(document, { kind: "signed", signer: document.signers[6].id, method: "click" });
  await store.documents.void(document);

  const reader = await openAs(["read"], `documents/${document.id}`);
  await expectText(reader.getByRole("table", { name: "Signers" }).getByRole("row", { name: "Signer 7" }), "Sample G");
  await expectText(reader.getByRole("table", { name: "Trail" }), "Signer 7: Sample G");
  expect(await reader.getByText("Clause 30").evaluate((shown) => shown.scrollHeight - shown.clientHeight)).toBe(0);
  await inspect(reader, "document-signers");

  const auditor = await openAs(["audit"], "documents");
  await search(auditor, "Sample");
  await expectText(auditor, "Your roles do not search titles or signers.");
  await search(auditor, "today");
  await auditor.getByRole("table").getByRole("link").click();
  await expectText(auditor.getByRole("table", { name: "Trail" }), "Signer 7");
  expect(await auditor.getByRole("main").textContent()).not.toMatch(/Sample|example\.com|Clause|Download|Redact…/);
  await inspect(auditor, "document-auditor");
});

it("shows a held document's pending request and hold, and offers no second Redact", async () => {
  const { store, openAs } = await setUp();
  const id = await saveDocument(store, 1, "completed");
  const hold = await store.hold({ subject: (await store.documents.get(id)).personal.signers[0].address });
  const page = await openAs(["read", "void"], `documents/${id}`);

  await button(page, "Redact…").click();
  await expectText(page.getByRole("dialog"), "The redaction waits");
  await page.getByLabel("Reason").selectOption("subject-request");
  await confirmWith(page, "redact");
  await page.waitForURL(/requests/);
  const request = page.url().split("/").at(-1);
  await page.goBack();

  await expectText(page, "is held, and goes on by itself");
  await expectText(page.getByRole("link"), request.slice(-8));
  await expectText(page, `Hold ${hold.id.slice(-8)} is on a person`);
  expect(await button(page, "Redact…").count()).toBe(0);
  await inspect(page, "document-held");
  await expectText((await openAs(["void"], "documents")).getByRole("table"), "Redaction pending");

  await store.releaseHold(hold);
  await expectText(page, "This document has been redacted");
  expect(await page.getByText(/Sample Signer|Redaction pending/).count()).toBe(0);
});

it("records one outside copy for a PDF, whose names are printed, and one for the records", async () => {
  const { store, openAs } = await setUp();
  const names = ["សុខ", "ສົມສັກ", "မောင်", "པདྨ"];
  const signers = names.map((name, index) => ({ name, address: `s${index}@example.com` }));
  const { id } = await store.documents.create({ title: "Sample", text: "Terms", signers });
  await store.documents.void(id);
  await store.messages.record({ kind: "notice", to: "s0@example.com", body: "Hello" });
  await store.setRetention({ closedAt: Date.now() }, { confirm: true });

  const page = await openAs(["read"], `documents/${id}`);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download PDF").click()]);
  await downloaded(await openAs(["admin"], "retention"), "Records as JSON Lines");

  const { text } = await extractText(new Uint8Array(await readFile(await download.path())), { mergePages: true });
  expect(text).toMatch(/ស.*ສ.*မ.*པ.*Where to verify/s);
  expect(text).not.toContain("[U+");
  const copies = await collect(store.copies());
  expect(copies.map(({ document }) => document)).toEqual([id, undefined]);
  expect(new Set(copies.map(({ by }) => by)).size).toBe(2);
});
