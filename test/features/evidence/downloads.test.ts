import { buffer } from "node:stream/consumers";
import { extractText } from "unpdf";
import { describe, expect, it } from "vitest";
import { serve } from "../../../lib/adapters/local/serve.ts";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { collect } from "../../../lib/client/calls/pages.ts";
import { connect } from "../../../lib/index.ts";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { HOUR } from "../../../lib/kernel/common/time.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { suiteServer } from "../../support/clients.ts";
import { scratchFolder } from "../../support/scratch.ts";

let ahead = 0;
const clock = { ...systemClock, now: () => Date.now() + ahead };
const server = suiteServer(() => ({ clock, publicUrl: "https://sign.example.com/", tickMilliseconds: HOUR }));

async function storeAs(name: string, ...roles: string[]) {
  const grants = roles.map((role) => `${name}:${role}`);
  const token = await issueLocalToken(server().runtime.ctx, { subject: roles.join(), grants, seconds: 200_000 });
  const client = await connect(server().url, { token });
  return { store: client.store(name), by: (await client.whoami()).principal };
}

const statusOf = async (path: string) => (await fetch(server().url + path)).status;

describe("downloads", () => {
  it("are each one outside copy, with who made it, unless they name nobody", async () => {
    const { store, by } = await storeAs("downloads", "owner");
    const reader = await storeAs("downloads", "read");
    const document = await saveDocument(store, 1, "completed");
    await store.messages.record({ kind: "notice", to: "ada@example.com", body: "Hello" });
    await expect(store.documents.pdf(await saveDocument(store, 2, "open"))).rejects.toMatchObject({
      code: "unfinished",
    });

    await reader.store.documents.pdf(document);
    await collect(store.downloadRecords());
    await buffer(store.downloadArchive());
    const { id } = await store.redact([document], { reason: "other" });
    await reader.store.documents.pdf(document);

    const copies = await collect(store.copies());
    expect(copies.map(({ kind, by, document }) => [kind, by, document])).toEqual([
      ["document", reader.by, document],
      ["document", by, undefined],
      ["archive", by, undefined],
    ]);
    expect(JSON.stringify(await store.receipts(id))).toContain(copies[0].id);
  });

  it("by a signer's link are one copy, until that is marked as destroyed", async () => {
    const { store } = await storeAs("links", "owner");
    const { id, signers } = await store.documents.get(await saveDocument(store, 1, "completed"));
    const { path, token } = await store.documents.link(id, { signer: signers[0].id });

    for (const each of [path, path, `/v1/public/certificate?token=${token}`]) expect(await statusOf(each)).toBe(200);

    const copies = await collect(store.copies());
    expect(copies).toMatchObject([{ kind: "document", document: id, by: `signer:${signers[0].id}` }]);
    await store.markDestroyed(copies[0].id);
    await statusOf(path);
    expect(await collect(store.copies())).toHaveLength(1);
  });

  it("print where to verify them, and a bad address is refused at the start", async () => {
    const { store } = await storeAs("printed", "owner");
    const pdf = await store.documents.pdf(await saveDocument(store, 1, "declined"));

    expect((await extractText(new Uint8Array(pdf), { mergePages: true })).text).toContain(
      "https://sign.example.com/verify",
    );
    await expect(serve(scratchFolder(), { publicUrl: "sign.example.com" })).rejects.toThrow("http or https address");
  });
});

describe("roles", () => {
  it("give an auditor the trail and holds without names, and a reader names without holds", async () => {
    const { store } = await storeAs("roles", "owner");
    const id = await saveDocument(store, 1, "completed");
    await store.hold({ everything: true });
    await store.redact([id], { reason: "other", note: "Sample note" });
    const seenBy = async (role: string) => {
      const { documents } = (await storeAs("roles", role)).store;
      return {
        trail: await documents.trail(id),
        all: await collect(documents.find()),
        byName: await collect(documents.find("signer")),
      };
    };

    const [auditor, reader] = [await seenBy("audit"), await seenBy("read")];

    expect(auditor).toMatchObject({ trail: { holds: [{}], pending: [{}] }, all: [{ pending: [{}] }], byName: [] });
    expect(JSON.stringify(auditor)).not.toMatch(/Sample|example\.|sdJwt/);
    expect(reader.byName).toMatchObject([{ id, personal: { title: "Sample service agreement 1" } }]);
    expect(JSON.stringify(reader)).not.toMatch(/holds|pending/);
  });
});

describe("a demo store's link", () => {
  it("ends with the document's day, although no sweep has run", async () => {
    const { store } = await storeAs("demo", "owner");
    await store.create();
    await store.setRetention({ demo: true }, { confirm: true });
    const { id, signers, finishedAt } = await store.documents.get(await saveDocument(store, 1, "completed"));
    const link = () => store.documents.link(id, { signer: signers[0].id });
    ahead += 23 * HOUR;
    const { path, token, expiresAt } = await link();
    expect(expiresAt).toBeLessThanOrEqual(finishedAt + 24 * HOUR);
    expect(await statusOf(path)).toBe(200);

    ahead += 2 * HOUR;

    expect([await statusOf(path), await statusOf(`/v1/public/certificate?token=${token}`)]).toEqual([410, 410]);
    await expect(link()).rejects.toMatchObject({ code: "link_expired" });
    expect((await store.documents.get(id)).personal).toBeDefined();
  });
});
