import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { MAX_INLINE_BYTES } from "../../lib/app/api/definition/limits.ts";
import { ignoring } from "../../lib/kernel/errors/errors.ts";

/** It moves by presigned link, and is no valid text. */
const LARGE = Buffer.alloc(MAX_INLINE_BYTES + 1, 0xfe);

export async function transfer(source, target) {
  const folder = await mkdtemp(join(tmpdir(), "forgetgate-transfer-"));
  try {
    const large = await source.save("large", LARGE);
    await source.save("small", Buffer.from([0xff, 0]), { dependencies: [large] });
    expect(LARGE.equals((await source.read(large)).bytes)).toBe(true);
    await source.export(join(folder, "export"));
    await target.import(join(folder, "export"));
    expect(await target.manifest()).toEqual(await source.manifest());
    expect(await target.check({ deep: true })).toMatchObject({ intact: true });
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** One erasure that meets a hold, redacts a sealed document, renews a backup and leaves a register entry. */
export async function erasePerson(store, approver, secret) {
  const subject = `${secret}@example.com`;
  await store.save("profile", secret, { about: [subject] });
  const signers = [{ name: `${secret} Пример 例`, address: subject }];
  const document = await store.documents.create({ title: "Sample", text: secret, signers });
  await store.documents.record(document, { kind: "signed", signer: document.signers[0].id, method: "click" });
  await store.documents.finish(document, { outcome: "completed" });
  const sealed = await store.documents.pdf(document);
  expect(sealed.toString("latin1")).toMatch(/^%PDF/);
  const hold = await store.hold({ subject });
  await store.backup();

  const request = await store.forget({ subject }, { reason: `asked by ${secret}`, ticket: `T-${secret}` });
  await approver.approve(request);
  expect((await store.waitFor(request)).status).toBe("held");
  await store.releaseHold(hold);
  await vi.waitUntil(async () => (await store.request(request)).status === "complete", {
    timeout: 280_000,
    interval: 1000,
  });

  expect(sealed.equals(await store.documents.pdf(document))).toBe(false);
  expect((await store.documents.get(document)).personal).toBeUndefined();
  expect((await store.backups()).backups.map(({ generation }) => generation)).toEqual([2]);
  expect(await store.exportRegister()).toContain(request.id);
  expect(await store.receipts(request)).not.toEqual([]);
  expect(await store.check({ deep: true, backup: "latest" })).toMatchObject({ intact: true });
  expect(await store.doctor()).toMatchObject({ store: store.name });
}

/** Updates that race, and a delete, with the role `write` alone. The operator's cleanup then runs the pass. */
export async function liveAndDelete(store, operator, secret) {
  const append = async (line) => {
    for (;;) {
      const current = await store.get("log");
      const saved = store.save("log", [...(current?.json() ?? []), line], { ifLatest: current });
      if (await saved.catch(ignoring("not_latest"))) return;
    }
  };
  expect(await store.get("log")).toBeUndefined();
  const memory = await store.save(`memory/${secret}`, secret, { about: ["user-1"] });
  await Promise.all([1, 2, 3].map(append));
  const log = await store.get("log");
  expect(log.json().sort()).toEqual([1, 2, 3]);
  await operator.backup();

  expect(await store.delete({ prefix: "memory/" })).toEqual({ deleted: 1 });
  await expect(store.read(memory)).rejects.toMatchObject({ code: "forgotten" });
  const { deletionPass } = await operator.cleanup();

  expect((await operator.request(deletionPass)).results).toMatchObject([{ generation: 1, counts: { revisions: 1 } }]);
  expect((await store.read(log.reference)).json()).toEqual(log.json());
}
