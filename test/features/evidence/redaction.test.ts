import { describe, expect, it } from "vitest";
import { recordEvent } from "../../../lib/features/evidence/events.ts";
import { getMessage, recordMessage } from "../../../lib/features/evidence/messages.ts";
import { PERSONAL_PREFIX, personalId } from "../../../lib/features/evidence/names.ts";
import { redact } from "../../../lib/features/evidence/redact.ts";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { explainRequest } from "../../../lib/features/preview/explain.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { resolveRoots } from "../../../lib/forget/planner/resolve-roots.ts";
import { submitOnce } from "../../../lib/forget/requests/submit.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { latest, listRevisions } from "../../../lib/store/reads/list.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { ADA, AGREEMENT, BEN, SIGNATURE, STORE, signing } from "./signing.ts";

const personalPieces = async (ctx) => (await listRevisions(ctx, STORE, { prefix: PERSONAL_PREFIX })).items;

describe("a redaction", () => {
  it("takes the people, their messages, copies and backups, and changes no evidence", async () => {
    const { ctx, completed, redacted, get, traces, rested, backups } = await signing();
    const document = await completed();
    const invitation = { kind: "invitation", to: ADA.address, body: "Please sign", document: document.id } as const;
    const message = await recordMessage(ctx, STORE, invitation, "app");
    await save(ctx, STORE, { id: "index", payload: "Words of the loan", dependencies: [document.personal.reference] });
    await rested(await submitOnce(ctx, STORE, "backup", "clerk"));
    const [jwt, ...disclosures] = document.certificate.sdJwt.split("~").slice(0, -1);
    const secrets = [ADA.name, BEN.address, AGREEMENT.title, AGREEMENT.text, SIGNATURE, "192.0.2.17", ...disclosures];
    secrets.push("Please sign", "Words of the loan");
    expect(secrets.filter((secret) => traces(secret).length === 0)).toEqual([]);

    const request = await redacted(document, { note: "Ada rang about this" });

    expect(request).toMatchObject({ status: "complete", approval: { by: "clerk" } });
    expect([...secrets, "Ada rang"].flatMap(traces)).toEqual([]);
    expect(backups.objects.size).toBeGreaterThan(0);
    expect(await get(document)).toEqual({
      ...document,
      personal: undefined,
      certificate: { ...document.certificate, sdJwt: `${jwt}~` },
      redaction: { reason: "subject-request", redactedAt: expect.any(Number), jws: expect.any(String) },
    });
    expect(await getMessage(ctx, STORE, message.id)).toMatchObject({
      personal: undefined,
      redaction: { reason: "subject-request" },
    });
  });

  it("needs a finished document, a known one and a listed reason", async () => {
    const { signed, voided, submitRedaction } = await signing();

    await expect(submitRedaction(await signed())).rejects.toMatchObject({ code: "unfinished" });
    await expect(submitRedaction({ id: `doc_${"0".repeat(25)}` })).rejects.toMatchObject({ code: "unknown_document" });
    await expect(submitRedaction(await voided(), { reason: "Ada asked" })).rejects.toMatchObject({
      code: "invalid_reason",
    });
  });

  it("keeps its first date and reason when it is asked for again", async () => {
    const { ctx, voided, redacted, get, advance } = await signing();
    const document = await voided();
    await redacted(document);
    const first = await get(document);

    advance(86_400_000);

    expect((await redacted(document, { reason: "other", note: "Again" })).status).toBe("complete");
    expect(await get(document)).toEqual(first);
    expect((await enter(ctx, STORE)).generation).toBe(2);
  });

  it("does many records and other roots in one replacement, each with its reason", async () => {
    const { ctx, voided, rested, get } = await signing();
    const [old, closed, kept] = [await voided(), await voided(), await voided()];
    const invitation = { kind: "invitation", to: ADA.address, body: "Please sign", document: kept.id } as const;
    const message = await recordMessage(ctx, STORE, invitation, "app");
    await save(ctx, STORE, { id: "log", payload: "Old log" });

    const request = await rested(
      await redact(ctx, STORE, {
        by: "policy:retention",
        records: [
          { id: old.id, reason: "retention" },
          { id: closed.id, reason: "closure" },
          { id: message.id, reason: "demo" },
        ],
        roots: await resolveRoots(ctx, STORE, { ids: ["log"] }),
        cascadeLimit: 0,
      }),
    );

    const records = [await get(old), await get(closed), await getMessage(ctx, STORE, message.id), await get(kept)];
    expect(request.results).toMatchObject([{ generationBefore: 1, generation: 2 }]);
    expect(records.map(({ redaction }) => redaction?.reason)).toEqual(["retention", "closure", "demo", undefined]);
    expect(await latest(ctx, STORE, "log")).toBeUndefined();
  });

  it("keeps the whole part, and its note, while one piece of it is under a legal hold", async () => {
    const { ctx, completed, redacted, rested, get, verify, traces } = await signing();
    const document = await completed();
    const hold = await placeHold(ctx, STORE, { id: personalId(document.id, 2) }, "counsel");

    const request = await redacted(document, { note: "Ada rang about this" });

    expect(request).toMatchObject({ status: "held", results: [{ counts: { revisions: 0 } }] });
    expect((await verify(document)).status).toBe("matches");
    expect((await get(document)).personal.redactionNotes).toEqual(["Ada rang about this"]);

    await releaseHold(ctx, STORE, hold.id, "counsel");

    expect((await rested(request)).status).toBe("complete");
    expect((await verify(document)).status).toBe("redacted");
    expect(traces("Ada rang")).toEqual([]);
  });
});

describe("any Forget that reaches a personal part", () => {
  it.each([
    ["a signer", () => ({ subject: ADA.address })],
    ["one signature", ({ id }) => ({ ids: [personalId(id, 2)] })],
    ["the sealed PDF", ({ id }) => ({ ids: [personalId(id, "sealed-copy.pdf")] })],
    ["what the text derives from", () => ({ ids: ["template"] })],
  ])("redacts the whole document: %s", async (_, rootsOf) => {
    const { ctx, completed, forget, get, verify } = await signing();
    const template = await save(ctx, STORE, { id: "template", payload: "One ladder" });
    const document = await completed({ dependencies: [{ id: template.id, revision: template.revision }] });

    expect((await forget(STORE, rootsOf(document))).status).toBe("complete");

    expect(await personalPieces(ctx)).toEqual([]);
    expect((await get(document)).redaction.reason).toBe("forget");
    expect((await verify(document)).status).toBe("redacted");
  });

  it("holds an unfinished document, erases the rest, and goes on by itself when it finishes", async () => {
    const { ctx, signed, create, finish, forget, rested, verify, traces } = await signing();
    const document = await signed();
    await save(ctx, STORE, { id: "cv", payload: "CV", about: [ADA.address] });

    const request = await forget(STORE, { subject: ADA.address }, "exact");

    expect(request.status).toBe("held");
    expect(await latest(ctx, STORE, "cv")).toBeUndefined();
    expect((await explainRequest(ctx, request.id)).items.map(({ heldBy }) => heldBy)).toEqual(
      Array(4).fill("unfinished-document"),
    );
    await finish(await create({ signers: [BEN] }), "void");
    expect(await rested(request)).toEqual(request);

    const finished = await finish(document, "completed");

    expect(finished.parties).toHaveLength(2);
    expect((await rested(request)).status).toBe("complete");
    expect((await verify(finished.document)).status).toBe("redacted");
    expect(traces(ADA.name)).toEqual([]);
  });

  it("waits for each of a signer's unfinished documents in turn", async () => {
    const { create, finish, forget, rested, traces } = await signing();
    const [first, second] = [await create(), await create()];
    const request = await forget(STORE, { subject: ADA.address });

    await finish(first, "void");
    expect((await rested(request)).status).toBe("held");
    await finish(second, "expired");

    expect((await rested(request)).status).toBe("complete");
    expect(traces(ADA.name)).toEqual([]);
  });

  it("redacts a document that is made and finished while the survivors are copied", async () => {
    const { ctx, voided, rested, approveShown, before, verify } = await signing();
    const documents = [await voided()];
    before("seal", async () => documents.push(await voided()));

    const request = await fileRequest(ctx, STORE, { subject: ADA.address }, "requester");

    expect((await rested(await approveShown(request, "cascade"))).results).toHaveLength(1);
    expect((await Promise.all(documents.map(verify))).map(({ status }) => status)).toEqual(["redacted", "redacted"]);
  });

  it("redacts one that arrives after the first records were signed, in the same switch", async () => {
    const { ctx, voided, rested, approveShown, beforePut, verify } = await signing();
    const documents = [await voided()];
    beforePut(
      "witness",
      (key) => key.startsWith("redactions/"),
      async () => documents.push(await voided()),
    );

    const request = await fileRequest(ctx, STORE, { subject: ADA.address }, "requester");

    expect((await rested(await approveShown(request, "cascade"))).results).toMatchObject([{ generation: 2 }]);
    expect((await Promise.all(documents.map(verify))).map(({ status }) => status)).toEqual(["redacted", "redacted"]);
  });

  it("leaves no redaction record on a document that a late one comes to hold", async () => {
    const { voided, create, redacted, beforePut, verify } = await signing();
    const document = await voided();
    const { id, revision } = document.personal.reference;
    beforePut(
      "witness",
      (key) => key.startsWith("redactions/"),
      () => create({ dependencies: [{ id, revision }] }),
    );

    expect((await redacted(document)).status).toBe("held");
    expect((await verify(document)).status).toBe("matches");
  });

  it("refuses to add to a part that is gone, or to name an erased signer", async () => {
    const { ctx, voided, create, forget } = await signing();
    const { id } = await voided();
    await forget(STORE, { subject: ADA.address });

    const message = { kind: "notice", to: BEN.address, body: "Hello", document: id } as const;
    await expect(recordMessage(ctx, STORE, message, "app")).rejects.toMatchObject({ code: "redacted" });
    await expect(recordEvent(ctx, STORE, id, { kind: "viewed" }, "app")).rejects.toMatchObject({
      code: "already_finished",
    });
    await expect(create()).rejects.toMatchObject({ code: "subject_erased" });
  });
});
