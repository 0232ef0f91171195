import { cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createClient } from "../../../lib/client/client.ts";
import { callInProcess } from "../../../lib/client/transports/process-transport.ts";
import { recordEvent } from "../../../lib/features/evidence/events.ts";
import { evidenceId } from "../../../lib/features/evidence/names.ts";
import { includeDamage } from "../../../lib/forget/control/decisions.ts";
import { FOLDER_OWNER } from "../../../lib/kernel/access/roles.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { encodeRevision } from "../../../lib/kernel/graft/revision.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { evictWhere } from "../../../lib/storage/catalog/cache.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { suiteFolder } from "../../support/clients.ts";
import { ADA, STORE, signing } from "./signing.ts";

const storeOn = (ctx) =>
  createClient({ call: callInProcess(ctx, () => FOLDER_OWNER), close: async () => {} }).store(STORE);

describe("an old copy of a store", () => {
  const folder = suiteFolder();

  it("is salvaged with the redaction record that it is too old to hold", async () => {
    const { ctx, completed, voided, redacted, get, verify, content, traces } = await signing();
    const [document, untouched] = [
      await completed(),
      await voided({ title: "Other", signers: [{ name: "Cy", address: "cy@example.com" }] }),
    ];
    const bundle = join(folder(), "bundle");
    await storeOn(ctx).backupTo(bundle);
    await redacted(document);
    const before = await get(document);
    content.objects.clear();

    await storeOn(ctx).restoreFrom(bundle, { salvage: true });

    expect(await get(document)).toEqual(before);
    expect((await verify(document)).status).toBe("redacted");
    expect((await verify(untouched)).status).toBe("matches");
    expect(traces(ADA.name)).toEqual([]);
  });

  it("gets a redaction record for a lost document whose signer was erased meanwhile", async () => {
    const { ctx, voided, forget, verify, content, traces } = await signing();
    const [before, after] = [join(folder(), "before"), join(folder(), "after")];
    await save(ctx, STORE, { id: "cv", payload: "CV", about: [ADA.address] });
    await storeOn(ctx).backupTo(before);
    const document = await voided();
    await storeOn(ctx).backupTo(after);
    content.objects.clear();
    evictWhere(ctx, () => true);
    await storeOn(ctx).restoreFrom(before);
    await forget(STORE, { subject: ADA.address });

    await storeOn(ctx).restoreFrom(after, { salvage: true });

    expect((await verify(document)).status).toBe("redacted");
    expect(traces(ADA.name)).toEqual([]);
  });

  it("adds no second redaction record to a store that has the first", async () => {
    const { ctx, voided, redacted, verify } = await signing();
    const document = await voided();
    const copy = join(folder(), "whole");
    await storeOn(ctx).export(copy);
    await redacted(document);

    await storeOn(ctx).import(copy, { salvage: true });

    expect((await listRevisions(ctx, STORE, { id: evidenceId(document.id, "redaction") })).items).toHaveLength(1);
    expect((await verify(document)).status).toBe("redacted");
  });

  it("cannot be edited to change an event or add one", async () => {
    const { ctx, voided, get } = await signing();
    const document = await voided();
    const original = join(folder(), "original");
    await storeOn(ctx).export(original);

    for (const sequence of [2, 3]) {
      const edited = join(folder(), `edited-${sequence}`);
      const payload = JSON.stringify({ ...document.trail[1], sequence, kind: "completed" });
      const id = evidenceId(document.id, sequence);
      const fields = { payload: sha256(payload), size: payload.length, mediaType: "application/json" };
      const revision = encodeRevision({ id, ...fields, dependencies: [] });
      await cp(original, edited, { recursive: true });
      await writeFile(join(edited, "content", fields.payload), payload);
      await writeFile(join(edited, "revisions", sha256(revision)), revision);

      await expect(storeOn(ctx).import(edited)).rejects.toMatchObject({ code: "reserved_id" });
    }
    expect(await get(document)).toEqual(document);
  });

  it("is not merged into a trail that was told again after its events were lost", async () => {
    const { ctx, create, finish, verify, content, work } = await signing();
    const { id } = await create();
    const [objects, rows] = [content.snapshot(), work.snapshot()];
    await recordEvent(ctx, STORE, id, { kind: "sent" }, "app");
    await recordEvent(ctx, STORE, id, { kind: "viewed" }, "app");
    const copy = join(folder(), "forked");
    await storeOn(ctx).export(copy);
    // The work table would show the loss.
    content.restore(objects);
    work.restore(rows);
    await storeOn(ctx).cleanup();
    const { document } = await finish({ id }, "void");

    const report = await storeOn(ctx).import(copy);

    expect(report).toMatchObject({ added: 0, divergedStreams: 1 });
    expect((await verify(document)).status).toBe("matches");
  });
});

describe("a damaged document that never finished", () => {
  it.each([
    [
      "a changed byte",
      (bytes) => Buffer.from(bytes.toString("latin1").replace("Short", "Shirt"), "latin1"),
      "complete",
    ],
    ["an unreadable opening", () => Buffer.from("noise"), "awaiting"],
  ])("cannot block an erasure for good: %s", async (_, damage, status) => {
    const { ctx, create, forget, rested, approveShown, content, traces } = await signing({ tuning: DEFAULT_TUNING });
    const { id } = await create({ text: "Short" });
    await recordEvent(ctx, STORE, id, { kind: "viewed", particulars: { ipAddress: "192.0.2.17" } }, "app");
    await save(ctx, STORE, { id: "cv", payload: "CV", about: [ADA.address] });
    for (const [key, bytes] of content.objects) if (bytes.includes("Short")) content.objects.set(key, damage(bytes));
    evictWhere(ctx, () => true);

    const blocked = await forget(STORE, { subject: ADA.address });
    expect(blocked.status).toBe("blocked");
    const widened = await rested(await includeDamage(ctx, blocked.id));

    // A changed byte adds no item to those approved, but an unreadable object does.
    expect(widened.status).toBe(status);
    if (status === "awaiting") expect((await rested(await approveShown(blocked))).status).toBe("complete");
    expect([ADA.name, "192.0.2.17"].flatMap(traces)).toEqual([]);
  });
});
