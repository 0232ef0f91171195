import { describe, expect, it } from "vitest";
import { recordEvent } from "../../../lib/features/evidence/events.ts";
import { documentsAbout, listDocuments, listMessages } from "../../../lib/features/evidence/listing.ts";
import { markDelivered, recordMessage } from "../../../lib/features/evidence/messages.ts";
import { EVIDENCE_PREFIX, evidenceId } from "../../../lib/features/evidence/names.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { iamPrincipalOf } from "../../../lib/kernel/access/keyed-hash.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { accept, withdraw } from "../../../lib/store/decisions/decide.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { readMany } from "../../../lib/store/reads/read.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { ADA, AGREEMENT, BEN, SIGNATURE, STORE, signing, untilStatus } from "./signing.ts";

const evidenceOf = async (ctx) =>
  (await listRevisions(ctx, STORE, { prefix: EVIDENCE_PREFIX })).items.map(({ id, revision }) => ({ id, revision }));

describe("a trail", () => {
  it("takes events and messages from the session of an assumed IAM role", async () => {
    const { ctx, create } = await signing();
    const by = await iamPrincipalOf(ctx.keys, "AROAEXAMPLE:signing-service");

    const event = await recordEvent(ctx, STORE, (await create()).id, { kind: "sent" }, by);
    const notice = { kind: "notice", to: ADA.address, body: "Sent", delivered: true } as const;

    expect(event.by).toBe(by);
    expect((await recordMessage(ctx, STORE, notice, by)).deliveredAt).toBeDefined();
  });

  it("gives each of many concurrent events a number of its own, also across a replacement", async () => {
    const { ctx, create, get, rested, finish, verify } = await signing();
    const document = await create();

    const cleanup = await requestCleanup(ctx, STORE, "clerk");
    const events = await Promise.all(
      Array.from({ length: 20 }, () => recordEvent(ctx, STORE, document.id, { kind: "viewed" }, "app")),
    );
    await rested(cleanup);

    const { trail } = await get(document);
    expect(trail.map(({ sequence }) => sequence)).toEqual(Array.from({ length: 21 }, (_, index) => index + 1));
    expect(trail.slice(1)).toEqual(events.sort((a, b) => a.sequence - b.sequence));
    expect(await evidenceOf(ctx)).toHaveLength(21);
    expect((await verify((await finish(document, "expired")).document)).status).toBe("matches");
  });

  it("keeps an event once when the store switches under its write", async () => {
    const { ctx, create, get, rested, beforePut } = await signing();
    const document = await create();
    beforePut(
      "content",
      (key) => key.includes("/batches/"),
      async () => {
        const { id } = await requestCleanup(ctx, STORE, "clerk");
        await untilStatus(ctx, id, "disposing");
      },
    );

    await recordEvent(ctx, STORE, document.id, { kind: "viewed" }, "app");
    await rested(await requestCleanup(ctx, STORE, "clerk"));

    expect((await get(document)).trail.map(({ kind }) => kind)).toEqual(["created", "viewed"]);
  });

  it("takes one of two outcomes that race, and nothing after it", async () => {
    const { ctx, create, finish, get } = await signing();
    const document = await create();

    const results = await Promise.allSettled([finish(document, "void"), finish(document, "expired")]);

    expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    await expect(recordEvent(ctx, STORE, document.id, { kind: "viewed" }, "app")).rejects.toMatchObject({
      code: "already_finished",
    });
    const before = await get(document);
    expect((await finish(document, before.state)).document).toEqual(before);
    expect(before.trail).toHaveLength(2);
  });

  it("never runs backwards, though a clock does", async () => {
    const { ctx, create, advance } = await signing();
    const document = await create();

    advance(-5000);

    expect((await recordEvent(ctx, STORE, document.id, { kind: "sent" }, "app")).at).toBe(document.createdAt);
  });

  it.each([
    ["a name as its detail", () => ({ kind: "viewed", detail: ADA.name }), "invalid_input"],
    ["a name as its signer", () => ({ kind: "viewed", signer: ADA.name }), "invalid_input"],
    ["a name as its kind", () => ({ kind: ADA.name }), "invalid_input"],
    ["a field of the caller's own", () => ({ kind: "viewed", name: ADA.name }), "invalid_input"],
    ["a time or a number of the caller's own", () => ({ kind: "viewed", at: 0, sequence: 1 }), "invalid_input"],
    ["a made-up signer", () => ({ kind: "viewed", signer: `sig_${"ada".padEnd(25, "0")}` }), "unknown_signer"],
    ["a signature with no method", (signer) => ({ kind: "signed", signer }), "invalid_event"],
    ["the hash of another text", () => ({ kind: "viewed", bodyHash: sha256("other") }), "body_mismatch"],
    [
      "an image that is cut short",
      (signer) => ({ kind: "identified", signer, particulars: { photograph: SIGNATURE.slice(0, 200) } }),
      "invalid_image",
    ],
  ])("refuses an event with %s", async (_, event, code) => {
    const { ctx, create, get } = await signing();
    const document = await create();

    await expect(recordEvent(ctx, STORE, document.id, event(document.signers[0].id), "app")).rejects.toMatchObject({
      code,
    });
    expect((await get(document)).trail).toHaveLength(1);
  });

  it("completes only when everyone has signed, and each signs once", async () => {
    const { ctx, create, finish } = await signing();
    const document = await create();
    const signature = { kind: "signed", signer: document.signers[0].id, method: "click" } as const;
    await recordEvent(ctx, STORE, document.id, signature, "app");

    await expect(recordEvent(ctx, STORE, document.id, signature, "app")).rejects.toMatchObject({
      code: "already_signed",
    });
    await expect(finish(document, "completed")).rejects.toMatchObject({ code: "unsigned" });
  });
});

describe("evidence", () => {
  it("holds no text, name or address", async () => {
    const { ctx, completed } = await signing();
    const document = await completed();
    await recordMessage(
      ctx,
      STORE,
      { kind: "completion", to: ADA.address, body: "Dear Ada", document: document.id },
      "app",
    );

    const { items } = await listRevisions(ctx, STORE, { prefix: EVIDENCE_PREFIX });
    const pieces = await readMany(ctx, STORE, items);
    const claims = Buffer.from(document.certificate.sdJwt.split(".")[1], "base64url");
    const everything = Buffer.concat([claims, ...pieces.map(({ bytes }) => bytes)]).toString();

    expect(pieces).toHaveLength(7);
    expect(pieces.flatMap(({ dependencies }) => dependencies)).toEqual([]);
    expect(everything).not.toMatch(/Sample|example\.com|Ladder|ladder|192\.0|Dear/);
  });

  it("cannot be saved over, or added to, by a save or a decision", async () => {
    const { ctx, completed, get, verify } = await signing();
    const document = await completed();
    const before = await evidenceOf(ctx);
    const decision = { stream: evidenceId(document.id, 2), actor: "someone", reason: "test" };

    for (const piece of [2, 5, "certificate", "redaction"] as const) {
      const id = evidenceId(document.id, piece);
      await expect(save(ctx, STORE, { id, payload: "{}" })).rejects.toMatchObject({ code: "reserved_id" });
    }
    const accepted = await accept(ctx, STORE, { ...decision, key: "a", expected: null, purpose: "p", roots: before });
    await withdraw(ctx, STORE, { ...decision, key: "b", expected: accepted.id });

    expect(await evidenceOf(ctx)).toEqual(before);
    expect(await get(document)).toEqual(document);
    expect((await verify(document)).status).toBe("matches");
  });

  it.each([
    ["its ids", (evidence) => ({ ids: evidence.map(({ id }) => id) }), "matches"],
    ["its revisions", (evidence) => ({ revisions: evidence }), "matches"],
    ["a range of save times", () => ({ saved: { from: 0 } }), "redacted"],
    ["everything", () => ({ everything: true }), "redacted"],
  ])("outlives a Forget of %s, and the preview says so", async (_, rootsOf, status) => {
    const { ctx, completed, forget, get, verify } = await signing();
    const document = await completed();
    const before = await evidenceOf(ctx);

    const preview = await previewForget(ctx, STORE, rootsOf(before));
    const request = await forget(STORE, rootsOf(before));

    expect(preview.evidence).toEqual({ spared: before.length, redacts: status === "redacted" ? 1 : 0 });
    expect(request.status).toBe("complete");
    expect(await evidenceOf(ctx)).toEqual(expect.arrayContaining(before));
    expect((await get(document)).trail).toEqual(document.trail);
    expect((await verify(document)).status).toBe(status);
  });
});

describe("lists", () => {
  it("page through documents with their states, in base and tail alike", async () => {
    const { ctx, create, signed, voided, redacted, advance } = await signing();
    const first = await voided({ exempt: true });
    await redacted(first);
    advance(10);
    const second = await signed();
    advance(10);
    const third = await create();

    const page = await listDocuments(ctx, STORE, { limit: 2 });

    expect(page.items).toMatchObject([
      {
        id: first.id,
        state: "void",
        exempt: true,
        finishedAt: first.finishedAt,
        redaction: { reason: "subject-request" },
      },
      { id: second.id, state: "open", exempt: false, signers: 2, signatures: 2, createdAt: second.createdAt },
    ]);
    expect(await listDocuments(ctx, STORE, { after: page.next })).toMatchObject({ items: [{ id: third.id }] });
    expect((await listDocuments(ctx, STORE, { unredacted: true })).items).toHaveLength(2);
  });

  it("find a signer's documents however the address is typed", async () => {
    const { ctx, create } = await signing();
    const shared = await create();
    await create({ ...AGREEMENT, signers: [BEN] });

    expect((await documentsAbout(ctx, STORE, " ADA@example.com")).items).toMatchObject([{ id: shared.id }]);
    expect((await documentsAbout(ctx, STORE, BEN.address)).items).toHaveLength(2);
    expect((await documentsAbout(ctx, STORE, "nobody@example.com")).items).toEqual([]);
  });

  it("give a message's first delivery time", async () => {
    const { ctx, advance } = await signing();
    const { id } = await recordMessage(ctx, STORE, { kind: "notice", to: ADA.address, body: "Hello" }, "app");
    expect((await listMessages(ctx, STORE)).items).toMatchObject([{ id, deliveredAt: undefined }]);

    const { deliveredAt } = await markDelivered(ctx, STORE, id, "app");
    advance(60_000);
    await markDelivered(ctx, STORE, id, "app");

    expect((await listMessages(ctx, STORE)).items).toMatchObject([{ id, deliveredAt }]);
  });
});
