import { describe, expect, it } from "vitest";
import { personalId } from "../../../lib/features/evidence/names.ts";
import { getCopy } from "../../../lib/features/evidence/sealed-copy.ts";
import { certificateByLink, copyByLink, issueLink } from "../../../lib/features/evidence/signer-links.ts";
import { verifyDocument } from "../../../lib/features/evidence/verify.ts";
import { linkLimit } from "../../../lib/features/retention/demo-links.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { latest } from "../../../lib/store/reads/list.ts";
import { read } from "../../../lib/store/reads/read.ts";
import { STORE, signing, untilStatus } from "./signing.ts";

const storedCopy = (ctx, { id }) => latest(ctx, STORE, personalId(id, "sealed-copy.pdf"));
const linkTo = (ctx, { id, signers }, seconds = 3600) =>
  issueLink(ctx, { store: STORE, document: id, signer: signers[0].id }, seconds, linkLimit);

describe("the sealed PDF", () => {
  it("is made at completion, stored encrypted, and served unchanged", async () => {
    const { ctx, completed, advance, traces } = await signing();
    const document = await completed();

    advance(86_400_000);
    const copy = await getCopy(ctx, STORE, document.id);

    expect(copy).toMatchObject({ ...document.sealedCopy, redacted: false, hash: sha256(copy.pdf) });
    expect(copy.pdf.toString("latin1", 0, 5)).toBe("%PDF-");
    expect(traces("%PDF-")).toEqual([]);
  });

  it("loses its bytes and key with the redaction, and a redacted one is then made once", async () => {
    const { ctx, completed, redacted, get, advance, content } = await signing();
    const document = await completed();
    const wrappedKey = (await read(ctx, STORE, await storedCopy(ctx, document))).bytes.subarray(3, 60);
    const holders = () => [...content.objects.values()].filter((bytes) => bytes.includes(wrappedKey));
    expect(holders()).toHaveLength(1);

    await redacted(document);
    const [first, rival] = await Promise.all([getCopy(ctx, STORE, document.id), getCopy(ctx, STORE, document.id)]);
    advance(86_400_000);

    expect(holders()).toEqual([]);
    expect(first.redacted).toBe(true);
    expect(first.hash).not.toBe(document.sealedCopy.hash);
    expect(rival).toEqual(first);
    expect(await getCopy(ctx, STORE, document.id)).toEqual(first);
    expect((await get(document)).sealedCopy).toEqual(document.sealedCopy);
    for (const fingerprint of [first.hash, document.sealedCopy.hash]) {
      expect((await verifyDocument(ctx, { fingerprint })).status).toBe("redacted");
    }
  });

  it("is withdrawn if it is stored while the redaction is under way", async () => {
    const { ctx, voided, redacted, before, get, verify } = await signing();
    const document = await voided();
    const served = [];
    before("seal", async () => served.push(await getCopy(ctx, STORE, document.id)));

    expect((await redacted(document)).results).toHaveLength(1);

    expect(served).toMatchObject([{ redacted: false }]);
    expect(await storedCopy(ctx, document)).toBeUndefined();
    expect((await get(document)).sealedCopy.hash).toBe(served[0].hash);
    expect((await getCopy(ctx, STORE, document.id)).redacted).toBe(true);
    expect((await verify(document)).status).toBe("redacted");
  });

  it("is withdrawn, and not served, if its write lands in the image that the redaction retired", async () => {
    const { ctx, voided, submitRedaction, beforePut, rested, content } = await signing();
    const document = await voided();
    const requests = [];
    beforePut(
      "content",
      (key) => key.includes("/batches/"),
      async () => requests.push(await untilStatus(ctx, (await submitRedaction(document)).id, "disposing")),
    );

    const copy = await getCopy(ctx, STORE, document.id);

    expect(copy.redacted).toBe(true);
    expect((await rested(requests[0])).status).toBe("complete");
    expect([...content.objects.values()].filter((bytes) => bytes.includes("sealed-copy.pdf"))).toEqual([]);
  });

  it("is refused and rebuilt if it was built before the redaction and arrives after", async () => {
    const { ctx, voided, redacted, beforePut, get } = await signing();
    const document = await voided();
    beforePut(
      "witness",
      (key) => key.startsWith("verification/"),
      () => redacted(document),
    );

    const copy = await getCopy(ctx, STORE, document.id);

    expect(copy.redacted).toBe(true);
    expect(await get(document)).toMatchObject({ sealedCopy: undefined, redactedCopy: { hash: copy.hash } });
    expect(await storedCopy(ctx, document)).toBeUndefined();
  });
});

describe("a signer's link", () => {
  it("serves from completion until it expires", async () => {
    const { ctx, signed, finish } = await signing();
    const open = await signed();
    const { token, expiresAt } = await linkTo(ctx, open);
    await expect(copyByLink(ctx, token, linkLimit)).rejects.toMatchObject({ code: "unfinished" });
    const { document, parties } = await finish(open, "completed");

    expect((await copyByLink(ctx, token, linkLimit)).hash).toBe(document.sealedCopy.hash);
    ctx.clock.now = () => expiresAt - 1;
    expect(await certificateByLink(ctx, token, linkLimit)).toBe(parties[0].certificate);
    ctx.clock.now = () => expiresAt;
    await expect(copyByLink(ctx, token, linkLimit)).rejects.toMatchObject({ code: "link_expired" });
  });

  it("cannot be pointed at another document", async () => {
    const { ctx, voided } = await signing();
    const [own, other] = await Promise.all([linkTo(ctx, await voided()), linkTo(ctx, await voided())]);

    const token = other.token.replace(/[^.]+$/, own.token.split(".")[2]);

    await expect(copyByLink(ctx, token, linkLimit)).rejects.toMatchObject({ code: "link_invalid" });
  });

  it("never serves a redacted document, even one redacted during the download", async () => {
    const { ctx, voided, redacted, beforePut } = await signing();
    const document = await voided();
    const { token } = await linkTo(ctx, document);
    beforePut(
      "witness",
      (key) => key.startsWith("verification/"),
      () => redacted(document),
    );

    await expect(copyByLink(ctx, token, linkLimit)).rejects.toMatchObject({ code: "redacted" });
    await getCopy(ctx, STORE, document.id);
    await expect(copyByLink(ctx, token, linkLimit)).rejects.toMatchObject({ code: "redacted" });
    await expect(certificateByLink(ctx, token, linkLimit)).rejects.toMatchObject({ code: "redacted" });
    await expect(linkTo(ctx, document)).rejects.toMatchObject({ code: "redacted" });
  });
});
