import { decodeJwt } from "jose";
import { describe, expect, it } from "vitest";
import { limitRate, PUBLIC_CALLS_PER_MINUTE } from "../../../lib/app/api/operations/rate-limit.ts";
import { evidenceId } from "../../../lib/features/evidence/names.ts";
import { verifyDocument } from "../../../lib/features/evidence/verify.ts";
import { verifyCertificate } from "../../../lib/features/evidence/verify-offline.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { refused } from "../../../lib/kernel/errors/errors.ts";
import { PARTITIONS } from "../../../lib/kernel/ports/partitions.ts";
import { evictWhere } from "../../../lib/storage/catalog/cache.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { ADA, AGREEMENT, BEN, STORE, signing } from "./signing.ts";

/** Deletes objects, and the notes that would show the loss before any verification does. */
function removeUnnoticed({ content, work }, isDoomed: (key: string, bytes: Buffer) => boolean) {
  for (const [key, bytes] of content.objects) if (isDoomed(key, bytes)) content.objects.delete(key);
  work.partitions.delete(PARTITIONS.imageNotes(STORE));
}

describe("public verification", () => {
  it("matches by code, however it is typed, and by fingerprint, with the work table lost", async () => {
    const { ctx, completed, work } = await signing();
    const { certificate, sealedCopy } = await completed();
    work.partitions.clear();

    const typed = ` ${certificate.code.toLowerCase().replaceAll("-", " ").replaceAll("0", "o")}`;
    const verdicts = [
      await verifyDocument(ctx, { code: typed }),
      await verifyDocument(ctx, { fingerprint: sealedCopy.hash }),
    ];

    for (const verdict of verdicts) {
      expect(verdict).toMatchObject({
        status: "matches",
        disagrees: [],
        referral: expect.stringContaining("business that sent"),
        certified: { code: certificate.code, certificateHash: certificate.hash, documentHash: sha256(AGREEMENT.text) },
      });
      expect(JSON.stringify(verdict)).not.toMatch(/Sample|example\.com|Ladder|acme/);
      expect(verdict.proof.certificate.split("~")).toHaveLength(2);
    }
  });

  it("says when it was redacted, what went and what still agrees", async () => {
    const { completed, redacted, advance, verify } = await signing();
    const document = await completed();
    const before = await verify(document);
    advance(400 * 86_400_000);

    await redacted(document);

    expect(await verify(document)).toMatchObject({
      status: "redacted",
      summary: "Matches what is kept, redacted on 2032-06-09 (UTC).",
      removed: expect.arrayContaining(["text", "names", "signatures"]),
      agrees: expect.arrayContaining(["document hash", "trail", "redaction record"]),
      certified: before.certified,
    });
  });

  it("proves a redaction and its date to a stranger, but not its reason", async () => {
    const { ctx, voided, redacted, verify } = await signing();
    const document = await voided();
    await redacted(document);

    const { proof, redactedAt } = await verify(document);

    expect(Object.keys(decodeJwt(proof.redaction))).toEqual(["format", "record", "certificateHash", "redactedAt"]);
    const keys = { keys: [await ctx.keys.publicKey()] };
    expect(await verifyCertificate({ ...proof, keys })).toMatchObject({ status: "redacted", redactedAt });
  });

  it("does not know another code or file", async () => {
    const { ctx, voided } = await signing();
    await voided();

    expect((await verifyDocument(ctx, { code: "AAAAA-AAAAA-AAAAA-AAAAA" })).status).toBe("unknown");
    expect((await verifyDocument(ctx, { fingerprint: sha256("another file") })).status).toBe("unknown");
  });

  it.each([
    ["an event is deleted", (id) => evidenceId(id, 3), "trail"],
    ["the certificate is deleted", (id) => evidenceId(id, "certificate"), "certificate's signature"],
    ["the sealed PDF's facts are deleted", (id) => evidenceId(id, "sealed-copy"), "fingerprint of the sealed PDF"],
  ])("has diverged when %s behind its back", async (_, idOf, disagreement) => {
    const { ctx, completed, content, work } = await signing();
    const { id, sealedCopy } = await completed();

    removeUnnoticed({ content, work }, (_, bytes) => bytes.includes(`"${idOf(id)}"`));

    const verdict = await verifyDocument({ ...ctx }, { fingerprint: sealedCopy.hash });
    expect(verdict.status).toBe("diverged");
    expect(verdict.disagrees).toContain(disagreement);
  });

  it("has diverged when a stored name is changed", async () => {
    const { ctx, voided, content } = await signing();
    const { certificate } = await voided({ text: "Short" });

    for (const [key, bytes] of content.objects) {
      content.objects.set(key, Buffer.from(bytes.toString("latin1").replace(ADA.name, "Eve Sample"), "latin1"));
    }

    evictWhere(ctx, () => true);
    expect((await verifyDocument(ctx, { code: certificate.code })).status).toBe("diverged");
  });

  it("has diverged when the personal part is missing with no redaction record", async () => {
    const { voided, redacted, content, work, verify } = await signing();
    const document = await voided();
    await redacted(document);

    removeUnnoticed({ content, work }, (key) => key.includes("/tail/"));

    expect(await verify(document)).toMatchObject({
      status: "diverged",
      disagrees: ["personal data, which is missing with no redaction record"],
    });
  });

  it("does not take another document's redaction record", async () => {
    const { ctx, voided, redacted, content, work, get, verify } = await signing();
    const [other, document] = [await voided(), await voided()];
    await redacted(other);
    await redacted(document);
    const { jws } = (await get(other)).redaction;

    removeUnnoticed({ content, work }, (key) => key.includes("/tail/"));
    await save(ctx, STORE, { id: evidenceId(document.id, "redaction"), payload: jws }, { reserved: true });

    expect(await verify(document)).toMatchObject({ status: "diverged", disagrees: ["redaction record"] });
  });

  it("gives no verdict, and does not name the store, while the gate denies it", async () => {
    const { voided, verify, journal } = await signing();
    const document = await voided();
    journal.query = () => Promise.reject(refused("journal_missing", `Store ${STORE} has no journal.`));

    const error = await verify(document).catch((thrown) => thrown);

    expect(error).toMatchObject({ code: "unavailable", message: expect.not.stringContaining(STORE) });
  });

  it("is limited for each address, until the minute ends, and stores no address", async () => {
    const { ctx, traces } = await signing();
    const from = (address) => limitRate(ctx, { principal: "anonymous", grants: [], selfApproval: "never", address });
    ctx.clock.now = () => 119_999;

    const calls = await Promise.allSettled(Array.from({ length: 50 }, () => from("192.0.2.1")));

    expect(calls.filter(({ status }) => status === "fulfilled")).toHaveLength(PUBLIC_CALLS_PER_MINUTE);
    await expect(from("192.0.2.1")).rejects.toMatchObject({ code: "rate_limited" });
    // Two, because one address in 65,536 shares the counter.
    await Promise.any([from("192.0.2.2"), from("192.0.2.3")]);
    ctx.clock.now = () => 120_000;
    await from("192.0.2.1");
    expect(traces("192.0.2")).toEqual([]);
  });
});

describe("offline verification", () => {
  async function redactedDocument() {
    const { ctx, signed, finish, redacted, get } = await signing();
    const { document, parties } = await finish(await signed(), "completed");
    await redacted(document);
    const { certificate, redaction } = await get(document);
    const keys = { keys: [await ctx.keys.publicKey()] };
    return { keys, parties, issued: document.certificate.sdJwt, bare: certificate.sdJwt, redaction: redaction.jws };
  }

  it("lets a signer prove their own name after the redaction, and nobody else's", async () => {
    const { keys, parties, issued } = await redactedDocument();

    const own = await verifyCertificate({ certificate: parties[1].certificate, keys, text: AGREEMENT.text });

    expect(own).toMatchObject({ status: "matches", disclosed: [{ name: BEN.name }] });
    expect((await verifyCertificate({ certificate: issued, keys })).disclosed).toHaveLength(2);
  });

  it("takes a certificate with no disclosures as genuine, and as redacted only with the redaction record", async () => {
    const { keys, bare, redaction } = await redactedDocument();

    expect((await verifyCertificate({ certificate: bare, keys, redaction })).status).toBe("redacted");
    expect(await verifyCertificate({ certificate: bare, keys })).toMatchObject({
      status: "matches",
      summary: expect.stringContaining("names nobody"),
      agrees: ["certificate's signature"],
      disclosed: [],
    });
  });

  it("refuses another name, text, key or type of document", async () => {
    const { keys, issued, bare, redaction } = await redactedDocument();
    const forged = Buffer.from(JSON.stringify(["salt", "name", "Eve Sample"])).toString("base64url");
    const otherKeys = { keys: [await (await signing()).ctx.keys.publicKey()] };

    for (const evidence of [
      { certificate: `${bare}${forged}~`, keys },
      { certificate: issued, keys, text: "Two ladders" },
      { certificate: issued, keys: otherKeys },
      { certificate: `${redaction}~`, keys, redaction },
      { certificate: bare, keys, redaction: bare.slice(0, -1) },
      { certificate: "not a certificate", keys },
    ]) {
      expect((await verifyCertificate(evidence)).status).toBe("diverged");
    }
  });
});
