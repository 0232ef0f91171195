import { expect, it } from "vitest";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { issueLink } from "../../../lib/features/evidence/signer-links.ts";
import { DAY_SECONDS, HOUR } from "../../../lib/kernel/common/time.ts";
import { backdated } from "./backdated.ts";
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
  // The hold keeps a sweep from redacting the document, so that only the link's own end stands in the way.
  await store.hold({ everything: true });
  const tokens = await backdated(ctx, 25 * HOUR, async () => {
    const { id, signers } = await store.documents.get(await saveDocument(store, 1, "completed"));
    const signer = signers[0].id;
    // This one claims a week, as does a link that an earlier release issued.
    const forAWeek = issueLink(ctx, { store: store.name, document: id, signer }, 7 * DAY_SECONDS, async () => Infinity);
    return Promise.all([store.documents.link(id, { signer }), forAWeek]);
  });

  for (const { token } of tokens) {
    const page = await open(`${url}/v1/public/signed.pdf?token=${token}`);
    expect(await page.locator("body").innerText()).toMatch(/^This link has expired\.\s+Ask the business/);
  }
});
