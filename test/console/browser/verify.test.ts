import { expect, it } from "vitest";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { createDocument } from "../../../lib/features/evidence/events.ts";
import { finishDocument } from "../../../lib/features/evidence/finish.ts";
import { issueLink } from "../../../lib/features/evidence/signer-links.ts";
import { linkLimit } from "../../../lib/features/retention/demo-links.ts";
import { DAY_SECONDS, HOUR } from "../../../lib/kernel/common/time.ts";
import { button, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

const headline = (page) => page.getByRole("heading", { level: 2 }).first().textContent();

it.each([
  ["void", /^Void: /],
  ["declined", /^Declined: /],
  ["expired", /^Expired: /],
] as const)("makes the outcome %s the headline, and not in green", async (outcome, expected) => {
  const { url, store, open } = await setUp();
  const { id, signers } = await store.documents.get(await saveDocument(store, 1, "open"));
  const { document } = await (outcome === "void"
    ? store.documents.void(id)
    : store.documents.finish(id, { outcome, signer: signers[1].id }));

  const page = await open(`${url}/verify/${document.certificate.code}`);

  expect(await headline(page)).toMatch(expected);
  expect(await page.getByRole("region", { name: "Answer for the code" }).innerHTML()).not.toContain("green");
  await inspect(page, `verify-${outcome}`);
});

it("says that a changed file is not the sealed one, and still does when its code matches", async () => {
  const { url, store, open } = await setUp();
  const { id, certificate } = await store.documents.get(await saveDocument(store, 1, "completed"));
  const pdf = await store.documents.pdf(id);
  const page = await open(`${url}/verify`);
  const upload = (buffer: Buffer) =>
    page.locator("input[type=file]").setInputFiles({ name: "signed.pdf", mimeType: "application/pdf", buffer });

  await upload(Buffer.from(pdf).fill("x", 100, 101));
  expect(await headline(page)).toBe("This file is not the sealed one.");
  await page.getByLabel("Verification code").fill(certificate.code);
  await button(page, "Verify").click();

  await expectText(page.getByRole("region", { name: "Answer for the code" }), "A code does not check a file");
  expect(await headline(page)).toBe("This file is not the sealed one.");
  await inspect(page, "verify-changed-file");
  await upload(pdf);
  await expectText(page, "This file is the sealed one, byte for byte.");
  expect(await page.getByText("not the sealed one").count()).toBe(0);
});

it("says why a document was redacted, and what may remain in copies", async () => {
  const { url, store, open } = await setUp();
  const { id, certificate } = await store.documents.get(await saveDocument(store, 1, "completed"));
  await store.redact([id], { reason: "subject-request" });

  const page = await open(`${url}/verify/${certificate.code}`);

  await expectText(page, "removed by the sender's decision");
  await expectText(page, "may still show the text, names, addresses and signatures");
  await inspect(page, "verify-redacted");
});

it("tells a demo tenant's signer after 25 hours that the link has expired", async () => {
  const { url, ctx, store, open } = await setUp();
  await store.create();
  await store.setRetention({ demo: true }, { confirm: true });
  const then = { ...ctx, clock: { ...ctx.clock, now: () => Date.now() - 25 * HOUR } };
  const input = { title: "Sample", text: "Terms", signers: [{ name: "Sample Signer", address: "s@example.com" }] };
  const { id, signers } = await createDocument(then, store.name, input, "app");
  await finishDocument(then, store.name, id, { outcome: "expired" }, "app");
  const grant = { store: store.name, document: id, signer: signers[0].id };

  // The second token claims a week, as one does that an earlier release issued.
  for (const limit of [linkLimit, async () => Infinity]) {
    const { token } = await issueLink(then, grant, 7 * DAY_SECONDS, limit);
    await expectText(await open(`${url}/v1/public/signed.pdf?token=${token}`), "This link has expired.");
  }
});
