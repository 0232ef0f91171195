import { describe, expect, it } from "vitest";
import { getCopy } from "../../../lib/features/evidence/sealed-copy.ts";
import { verifyDocument } from "../../../lib/features/evidence/verify.ts";
import { verifyCertificate } from "../../../lib/features/evidence/verify-offline.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { STORE, signing } from "./signing.ts";

describe("what a verification says", () => {
  it.each([
    ["void", /^Void: /],
    ["declined", /^Declined: /],
    ["expired", /^Expired: /],
  ])("leads with the outcome %s, online, offline and after a redaction", async (outcome, headline) => {
    const { ctx, create, finish, verify, redacted } = await signing();
    const open = await create();
    const { document, parties } = await finish(open, outcome, { signer: open.signers[0].id });
    const keys = { keys: [await ctx.keys.publicKey()] };
    const online = await verify(document);
    const offline = [parties[0].certificate, online.proof.certificate].map((certificate) =>
      verifyCertificate({ certificate, keys }),
    );
    await redacted(document);

    for (const { summary } of [online, ...(await Promise.all(offline)), await verify(document)]) {
      expect(summary).toMatch(headline);
    }
  });

  it("tells the sealed file from a changed one, and says that a code checks neither", async () => {
    const { ctx, completed, verify, redacted } = await signing();
    const document = await completed();
    const { pdf } = await getCopy(ctx, STORE, document.id);
    const check = (file: Buffer) => verifyDocument(ctx, { fingerprint: sha256(file) });

    const changed = await check(Buffer.from(pdf).fill("x", 100, 101));

    expect(changed).toMatchObject({ status: "unknown", summary: "This file is not the sealed one." });
    for (const { notes } of [changed, await verify(document)])
      expect(notes.join()).toContain("A code does not check a file");
    expect((await check(pdf)).notes).toContain("This file is the sealed one, byte for byte.");
    await redacted(document);
    expect((await check((await getCopy(ctx, STORE, document.id)).pdf)).notes.join()).toContain(
      "not the one that was signed",
    );
  });

  it.each([
    ["retention", "retention", "period for which the sender keeps documents"],
    ["closure", "closure", "account was closed"],
    ["subject-request", "decision", "by the sender's decision"],
    ["sent-in-error", "decision", "by the sender's decision"],
  ])("explains a redaction for %s as %s, and that copies may remain", async (reason, redactedFor, words) => {
    const { voided, verify, redacted } = await signing();
    const document = await voided();
    await redacted(document, { reason });

    const verdict = await verify(document);

    expect(verdict.redactedFor).toBe(redactedFor);
    expect(verdict.notes.join()).toContain(words);
    expect(verdict.notes.join()).toContain("Copies made before the redaction are not changed");
  });
});
