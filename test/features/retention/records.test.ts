import { describe, expect, it, vi } from "vitest";
import { finishDocument } from "../../../lib/features/evidence/finish.ts";
import { getMessage, markDelivered, recordMessage } from "../../../lib/features/evidence/messages.ts";
import { getDocument } from "../../../lib/features/evidence/record.ts";
import { redact } from "../../../lib/features/evidence/redact.ts";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { DAY, HOUR } from "../../../lib/kernel/common/time.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { START, tenant } from "./tenant.ts";

const notice = { kind: "notice", to: "reader@example.com", body: "Sample notice" } as const;

describe("documents and messages", () => {
  it("redacts a document a period after it finished, whatever its outcome, and never one that is open", async () => {
    const acme = await tenant();
    await acme.set({ documents: "1y" });
    const [open, late] = [await acme.document(), await acme.document()];
    const early = [];
    for (const outcome of ["completed", "declined", "expired", "void"]) early.push(await acme.document({ outcome }));
    acme.setTime("2030-06-01");
    await finishDocument(acme.ctx, "acme", late, { outcome: "void" }, "app");
    const reasons = () => Promise.all([...early, late].map(acme.reasonOf));

    await acme.sweepAt("2031-03-10T11:59:59.999Z");
    expect(await reasons()).toEqual(Array(5).fill(undefined));
    await acme.sweepAt("2031-03-10T12:00:00Z");
    expect(await reasons()).toEqual([...Array(4).fill("retention"), undefined]);
    await acme.sweepAt("2090-01-01");
    expect(await acme.reasonOf(late)).toBe("retention");
    expect(await getDocument(acme.ctx, "acme", open)).toMatchObject({ state: "open", personal: { title: "Sample" } });
  });

  it("stretches 365 days to a year across a leap day", async () => {
    const acme = await tenant(Date.parse("2031-06-01"));
    await acme.set({ documents: "365d" });
    const document = await acme.document({ outcome: "void" });
    await acme.sweepAt("2032-05-31T23:59:59.999Z");
    expect(await acme.reasonOf(document)).toBeUndefined();
    await acme.sweepAt("2032-06-01");
    expect(await acme.reasonOf(document)).toBe("retention");
  });

  it("runs a message's period from its delivery", async () => {
    const acme = await tenant();
    await acme.set({ messages: "7d" });
    const [sent, unsent] = [
      await recordMessage(acme.ctx, "acme", notice, "app"),
      await recordMessage(acme.ctx, "acme", notice, "app"),
    ];
    await acme.sweepAt(START + DAY);
    await markDelivered(acme.ctx, "acme", sent.id, "app");
    const bodyOf = async ({ id }) => (await getMessage(acme.ctx, "acme", id)).personal?.body;
    await acme.sweepAt(START + 8 * DAY - 1);
    expect(await bodyOf(sent)).toBe(notice.body);
    await acme.sweepAt(START + 8 * DAY);
    expect([await bodyOf(sent), await bodyOf(unsent)]).toEqual([undefined, notice.body]);
  });

  it("takes artifacts, documents and messages in one replacement", async () => {
    const acme = await tenant();
    await acme.set({ documents: "1y", messages: "1d", prefixes: [{ prefix: "chat/", period: "1mo" }] });
    await acme.save("chat/1");
    await acme.document({ outcome: "void" });
    await recordMessage(acme.ctx, "acme", { ...notice, delivered: true }, "app");
    await acme.sweepAt("2032-01-01");
    expect(await acme.requests()).toMatchObject([{ status: "complete" }]);
    expect((await enter(acme.ctx, "acme")).generation).toBe(2);
    for (const text of ["chat/1", "Sample terms", "Sample Signer", notice.body, notice.to])
      expect(acme.traces(text)).toEqual([]);
  });

  it("does not let a prefix's period cut short a document that derives from the artifact", async () => {
    const acme = await tenant();
    await acme.set({ documents: "1y", prefixes: [{ prefix: "draft/", period: "1d" }] });
    const { id, revision } = await acme.save("draft/1");
    const document = await acme.document({ outcome: "void", dependencies: [{ id, revision }] });
    await acme.sweepAt("2031-03-10T11:59:59.999Z");
    expect([await acme.ids(), await acme.reasonOf(document)]).toEqual([["draft/1"], undefined]);
    await acme.sweepAt("2031-03-10T12:00:00Z");
    expect([await acme.ids(), await acme.reasonOf(document)]).toEqual([[], "retention"]);
  });

  it("spares a document that is made from a due artifact after the sweep has looked", async () => {
    const acme = await tenant();
    await acme.set({ documents: "1y", prefixes: [{ prefix: "draft/", period: "1d" }] });
    const { id, revision } = await acme.save("draft/1");
    await acme.save("draft/2");
    const { workflow } = acme.ctx;
    let document: string;
    vi.spyOn(workflow, "start").mockImplementationOnce(async (...execution) => {
      document = await acme.document({ outcome: "void", dependencies: [{ id, revision }] });
      return workflow.start(...execution);
    });

    await acme.sweepAt(START + DAY);
    await acme.sweepAt(START + 365 * DAY);
    expect([await acme.ids(), await acme.reasonOf(document)]).toEqual([["draft/1"], undefined]);

    await acme.sweepAt(START + 367 * DAY);
    await acme.sweepAt(START + 367 * DAY + HOUR);
    expect([await acme.ids(), await acme.reasonOf(document)]).toEqual([[], "retention"]);
    expect((await acme.requests()).filter(({ status }) => status !== "complete")).toEqual([]);
  });

  it("leaves an exempt document to a person", async () => {
    const acme = await tenant();
    await acme.set({ documents: "1y" });
    const id = await acme.document({ outcome: "void", exempt: true });
    await acme.sweepAt("2090-01-01");
    expect(await acme.reasonOf(id)).toBeUndefined();
    await acme.rested(await redact(acme.ctx, "acme", { by: "admin", records: [{ id, reason: "other" }] }));
    expect(await acme.reasonOf(id)).toBe("other");
  });
});

describe("a demo tenant", () => {
  it("expires unsigned documents after a day, and redacts finished ones and messages after a day", async () => {
    const acme = await tenant();
    await acme.set({ demo: true });
    const [unsigned, signed] = [await acme.document(), await acme.document({ outcome: "completed" })];
    const exempt = await acme.document({ exempt: true });
    const message = await recordMessage(acme.ctx, "acme", notice, "app");
    const state = async () => [
      (await getDocument(acme.ctx, "acme", unsigned)).state,
      await acme.reasonOf(signed),
      (await getMessage(acme.ctx, "acme", message.id)).redaction?.reason,
    ];
    await acme.sweepAt(START + DAY - 1);
    expect(await state()).toEqual(["open", undefined, undefined]);
    await acme.sweepAt(START + DAY);
    expect(await state()).toEqual(["expired", "demo", "demo"]);
    await acme.sweepAt(START + 2 * DAY);
    expect(await acme.reasonOf(unsigned)).toBe("demo");
    expect((await getDocument(acme.ctx, "acme", exempt)).state).toBe("open");
  });

  it("does not expire a document that is under a legal hold", async () => {
    const acme = await tenant();
    await acme.set({ demo: true });
    const document = await acme.document();
    const hold = await placeHold(acme.ctx, "acme", { subject: "signer@example.com" }, "counsel");
    await acme.sweepAt(START + DAY);
    expect((await getDocument(acme.ctx, "acme", document)).state).toBe("open");
    await releaseHold(acme.ctx, "acme", hold.id, "counsel");
    await acme.sweepAt(START + DAY + HOUR);
    expect((await getDocument(acme.ctx, "acme", document)).state).toBe("expired");
  });

  it("cannot be made of a store that has documents", async () => {
    const acme = await tenant();
    await acme.document();
    await expect(acme.set({ demo: true })).rejects.toMatchObject({ code: "not_empty" });
  });
});
