import { createHash, randomBytes, randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PNG } from "pngjs";
import { describe, expect, it } from "vitest";
import { archiveDownload } from "../../../lib/client/archive/download.ts";
import { collect } from "../../../lib/client/calls/pages.ts";
import { createClient } from "../../../lib/client/client.ts";
import { callInProcess } from "../../../lib/client/transports/process-transport.ts";
import { verifyCertificate } from "../../../lib/index.ts";
import { FOLDER_OWNER } from "../../../lib/kernel/access/roles.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { failed } from "../../../lib/kernel/errors/errors.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { describeClients, suiteFolder } from "../../support/clients.ts";
import { installation } from "../../support/installation.ts";
import { readArchive, readZip } from "../../support/zip.ts";
import { tenant } from "../retention/tenant.ts";

const MIB = 2 ** 20;
const folder = suiteFolder();
const agreement = {
  title: "Sample",
  text: "Sample terms",
  signers: [{ name: "Sample Signer", address: "a@example.com" }],
};

async function unpacked(archive) {
  const path = join(folder(), `${randomUUID()}.zip`);
  await writeFile(path, archive);
  const read = await readArchive(path);
  expect(read.summary).toEqual(archive.summary());
  for (const { file, sha256 } of read.index.filter(({ leftOut }) => !leftOut))
    expect(read.entries[file].sha256).toBe(sha256);
  return read;
}

async function signed({ documents }, particulars?) {
  const document = await documents.create(agreement);
  await documents.record(document, { kind: "signed", signer: document.signers[0].id, method: "click", particulars });
  await documents.finish(document, { outcome: "completed" });
  return document.id;
}

/** The product in memory. `archiveWith` downloads through a function that stands between client and server. */
async function world(ctx?) {
  const parts = ctx ? { ctx } : await installation({ tuning: DEFAULT_TUNING });
  const call = callInProcess(parts.ctx, () => FOLDER_OWNER);
  return {
    ...parts,
    call,
    store: createClient({ call, close: async () => {} }).store("acme"),
    archiveWith: (between) => archiveDownload(between, "acme", () => createHash("sha256")),
    damage(text) {
      const { objects } = parts.ctx.content;
      const [key, body] = [...objects].find(([, body]) => body.includes(text));
      const changed = Buffer.from(body);
      changed[body.indexOf(text)] ^= 1;
      objects.set(key, changed);
    },
  };
}

describeClients("the archive", ({ newStore }) => {
  it("has every record, PDF and revision, and is an outside copy", { timeout: 120_000 }, async () => {
    const store = newStore();
    const photo = Object.assign(new PNG({ width: 700, height: 700 }), { data: randomBytes(700 * 700 * 4) });
    const completed = await signed(store, { photograph: PNG.sync.write(photo).toString("base64") });
    const [voided, open] = [(await store.documents.create(agreement)).id, (await store.documents.create(agreement)).id];
    await store.documents.void(voided);
    const redacted = await signed(store);
    await store.redact([redacted], { reason: "other" });
    const message = await store.messages.record({ kind: "notice", to: "a@example.com", body: "Sample notice" });
    const large = randomBytes(7 * MIB + 1);
    await store.save("a/note", "first", { about: ["user-1"] });
    await store.save("a/note", "second");
    await store.save("empty", "");
    await store.save("not text", Buffer.from([0, 255]), { mediaType: "text/x-odd" });
    await store.save("z/recording", large);

    const { entries, index, summary } = await unpacked(store.downloadArchive());

    expect(summary).toMatchObject({ documents: 4, pdfs: 3, messages: 1, artifacts: 5, unreadable: 0 });
    expect(entries["README.txt"].text).toContain("Nothing was withheld or unreadable.");
    const recordOf = (id) => JSON.parse(entries[`documents/${id}.json`].text);
    for (const id of [completed, voided, open, redacted]) expect(recordOf(id)).toEqual(await store.documents.get(id));
    expect(entries[`documents/${completed}.pdf`].size).toBeGreaterThan(MIB);
    for (const id of [completed, voided]) {
      expect(entries[`documents/${id}.pdf`].sha256).toBe(sha256(await store.documents.pdf(id)));
      expect(entries[`documents/${id}.pdf`].sha256).toBe(recordOf(id).sealedCopy.hash);
    }
    expect(entries[`documents/${redacted}.redacted.pdf`].sha256).toBe(recordOf(redacted).redactedCopy.hash);
    expect(JSON.parse(entries[`messages/${message.id}.json`].text).personal.body).toBe("Sample notice");
    const keys = JSON.parse(entries["jwks.json"].text);
    expect(await verifyCertificate({ certificate: recordOf(completed).certificate.sdJwt, keys })).toMatchObject({
      status: "matches",
    });
    const artifacts = index.filter(({ kind }) => kind === "artifact").map(({ id, sha256 }) => `${id} ${sha256}`);
    const saved = [
      ["a/note", "first"],
      ["a/note", "second"],
      ["empty", ""],
      ["not text", Buffer.from([0, 255])],
      ["z/recording", large],
    ];
    expect(artifacts.sort()).toEqual(saved.map(([id, bytes]) => `${id} ${sha256(bytes)}`).sort());
    // The others are the PDFs that this test downloaded one by one.
    const copies = (await collect(store.copies())).filter(({ document }) => !document);
    expect(copies).toMatchObject([{ id: summary.copy, kind: "archive", generation: 2 }]);
  });
});

describe("an archive", () => {
  it("gives any id a name that is safe to unpack on any system, and maps it in the index", async () => {
    const { store } = await world();
    const ids = [
      "../../up",
      "/root",
      "C:\\x",
      "CON",
      "a",
      "A",
      "a/b",
      "a.exe",
      "-rf",
      "...",
      "文",
      "a\u202Eb",
      "x".repeat(1024),
    ];
    for (const id of ids) await store.save(id, `of ${id}`, { mediaType: "text/../../html" });

    const { entries, index } = await unpacked(store.downloadArchive());

    expect(index.map(({ id }) => id).sort()).toEqual(ids.sort());
    for (const { id, file } of index) {
      expect(file).toMatch(/^artifacts\/000\/\d{7}[\w-]{0,61}\.txt$/);
      expect(entries[file]).toMatchObject({ text: `of ${id}`, mode: 0o100600 });
    }
    expect(new Set(index.map(({ file }) => file.toLowerCase())).size).toBe(ids.length);
  });

  it("says that the artifacts were left out for a caller who may not read them", async () => {
    const { ctx, store, archiveWith } = await world();
    const id = await signed(store);
    await store.save("note", "private");
    const as = (role) => callInProcess(ctx, () => ({ ...FOLDER_OWNER, grants: [{ store: "acme", role }] }));

    const { entries, index, summary } = await unpacked(archiveWith(as("admin")));

    expect(index).toMatchObject([
      { kind: "document", id },
      { kind: "pdf", id },
    ]);
    expect(summary).toMatchObject({ artifacts: 0, artifactsWithheld: true });
    expect(entries["README.txt"].text).toMatch(/INCOMPLETE.*artifacts were left out.*role read/);
    await expect(collect(archiveWith(as("read")))).rejects.toMatchObject({ code: "role_missing" });
  });

  it("comes in answers that fit a Lambda's, with each item once", { timeout: 120_000 }, async () => {
    const { call, store, archiveWith } = await world();
    for (let count = 0; count < 12; count++) await store.documents.create({ ...agreement, text: "文".repeat(200_000) });
    for (let count = 0; count < 7; count++) await store.save("same", randomBytes(MIB));
    await store.save("large", randomBytes(7 * MIB));
    await store.saveMany(
      Array.from({ length: 1800 }, (_, count) => ({ id: `${count}${'"'.repeat(1000)}`, content: "" })),
    );
    const sizes = [];
    const measuring = async (name, input) => {
      const answer = await call(name, input);
      if (!(Symbol.asyncIterator in answer)) {
        sizes.push(Buffer.byteLength(JSON.stringify(JSON.stringify(answer))));
        return answer;
      }
      const chunks = await collect(answer);
      sizes.push(Buffer.concat(chunks).toString("base64").length);
      return chunks;
    };

    const { index, summary } = await unpacked(archiveWith(measuring));

    expect(summary).toMatchObject({ documents: 12, artifacts: 1808 });
    expect(new Set(index.map(({ id, revision }) => id + revision)).size).toBe(1820);
    expect(Math.max(...sizes)).toBeLessThan(5 * MIB);
  });

  it("names what is damaged, and has all the rest", { timeout: 120_000 }, async () => {
    const { ctx, store, damage } = await world();
    const broken = (await store.documents.create({ ...agreement, text: "Broken terms" })).id;
    const intact = await signed(store);
    await store.save("fine", "fine");
    await store.save("small", "small payload");
    await store.save("large", Buffer.alloc(2 * MIB, "large payload"));
    await store.save("huge", Buffer.alloc(40 * MIB, "huge payload"));
    for (const text of ["Broken terms", "small payload", "large payload", "huge payload"]) damage(text);
    const uncached = await world({ ...ctx });

    const { entries, index, summary } = await unpacked(uncached.store.downloadArchive());

    expect(index.filter(({ leftOut }) => !leftOut).map(({ id }) => id)).toEqual([intact, intact, "fine"]);
    expect(index.filter(({ leftOut }) => leftOut)).toMatchObject(summary.leftOut);
    expect(summary.leftOut.map(({ kind, id, reason }) => `${kind} ${id} ${reason}`)).toEqual([
      `document ${broken} damaged`,
      `pdf ${broken} damaged`,
      ...["huge", "large", "small"].map((id) => `artifact ${id} damaged`),
    ]);
    const [cutShort, ...others] = summary.leftOut.flatMap(({ brokenFile }) => brokenFile ?? []);
    expect([entries[cutShort].size < 40 * MIB, others]).toEqual([true, []]);
    expect(entries["README.txt"].text).toContain("INCOMPLETE. 5 items could not be read");
  });

  it("names what a restore could not bring back", async () => {
    const { ctx, store, damage } = await world();
    await store.save("fine", "fine");
    const backup = await store.backup();
    const document = (await store.documents.create({ ...agreement, text: "Broken terms" })).id;
    await store.save("order", "lost payload");
    for (const text of ["Broken terms", "lost payload"]) damage(text);
    await store.restore(backup.id);

    const { summary } = await unpacked((await world({ ...ctx })).store.downloadArchive());

    expect(summary.artifacts).toBe(1);
    expect(summary.leftOut).toContainEqual({ kind: "document", id: document, reason: "lost" });
    expect(summary.leftOut.at(-1)).toMatchObject({ id: "order", reason: "lost" });
  });

  it("carries on across a Forget, without what it forgot", async () => {
    const { call, store, archiveWith } = await world();
    for (const id of ["forgotten", "kept"]) await store.save(id, Buffer.alloc(4 * MIB, id));
    let forgetting: Promise<unknown>;
    const archive = archiveWith(async (name, input) => {
      if (name === "archiveArtifactPart") {
        forgetting ??= store
          .forget({ ids: ["forgotten"] })
          .then(store.approve)
          .then(store.waitFor);
        await forgetting;
      }
      return call(name, input);
    });

    expect((await unpacked(archive)).index).toMatchObject([
      { id: "forgotten", leftOut: true, reason: "forgotten" },
      { id: "kept", size: 4 * MIB },
    ]);
  });

  it("marks a revision that only looks current because a later one was forgotten", async () => {
    const { store } = await world();
    await store.save("answer", "yes");
    await store.waitFor(await store.approve(await store.forget({ revisions: [await store.save("answer", "no")] })));

    expect((await unpacked(store.downloadArchive())).index).toMatchObject([{ id: "answer", superseded: true }]);
  });

  it("outlasts a part that breaks off once, and is no zip if it is interrupted", async () => {
    const { call, store, archiveWith } = await world();
    await store.save("a", randomBytes(MIB));
    await store.save("b", randomBytes(2 * MIB));
    const failing = (code, times) => (name, input) =>
      name === "archiveArtifactPart" && times-- > 0 ? Promise.reject(failed(code, "It failed.")) : call(name, input);
    expect((await unpacked(archiveWith(failing("download_interrupted", 1)))).summary.artifacts).toBe(2);

    const [archive, path] = [archiveWith(failing("internal", Infinity)), join(folder(), "interrupted.zip")];
    await expect(writeFile(path, archive)).rejects.toMatchObject({ code: "internal" });
    expect(() => archive.summary()).toThrow("not whole");
    await expect(readZip(path)).rejects.toThrow("not a zip file");
  });

  it("gives nothing under a copy that is not outstanding, or once a closure's 30 days are over", async () => {
    const acme = await tenant();
    const { call, store } = await world(acme.ctx);
    const { copy } = await call("startArchive", { store: "acme" });
    await store.markDestroyed(copy);
    await expect(call("archiveRecords", { store: "acme", copy })).rejects.toMatchObject({ code: "not_an_archive" });
    await expect(call("archiveArtifacts", { store: "acme", copy: "x" })).rejects.toMatchObject({
      code: "unknown_copy",
    });

    await acme.set({ closedAt: acme.ctx.clock.now() });
    acme.setTime(acme.ctx.clock.now() + 30 * DAY);
    await expect(collect(store.downloadArchive())).rejects.toMatchObject({ code: "download_ended" });
    expect(await collect(store.copies())).toEqual([]);
  });
});
