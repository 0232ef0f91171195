import { describe, expect, it, vi } from "vitest";
import { callInProcess } from "../../../lib/client/transports/process-transport.ts";
import { encodeRecords, WIRE_FORMAT } from "../../../lib/features/transfer/wire.ts";
import { resumeOpenRequests } from "../../../lib/forget/control/resume.ts";
import { requestDisposal } from "../../../lib/forget/requests/submit.ts";
import { FOLDER_OWNER } from "../../../lib/kernel/access/roles.ts";
import { runsOf } from "../../../lib/kernel/common/collections.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { READ_AHEAD_MIN_FILES } from "../../../lib/kernel/graft/read-ahead.ts";
import { NO_BYTES } from "../../../lib/kernel/graft/record.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { poolKindOf } from "../../../lib/storage/layout.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { decision, filesIn, put, refusedWith, revision, sample, selection } from "../../kernel/graft/fixtures.ts";
import { certifyFolder } from "../../support/graft-folders.ts";
import { connected, folderOf, newPath } from "./fixtures.ts";

const kept = revision("kept", "stays");

describe("an import", () => {
  it("adds to what a store holds, and adds nothing the second time", async () => {
    const { store, keys } = await connected();
    const { records } = sample();
    await store.save("own", "mine");
    const folder = await folderOf(records);

    expect(await store.import(folder, { dryRun: true })).toMatchObject({ added: records.length, dryRun: true });
    expect(await store.import(folder)).toMatchObject({ added: records.length, generation: 1 });
    expect(await store.import(folder)).toMatchObject({ added: 0 });

    expect(await store.check({ deep: true })).toMatchObject({ intact: true, objects: records.length + 1 });
    expect(keys("content", "incoming/")).toEqual([]);
  });

  it("refuses a payload that changes after a large folder has been certified", async () => {
    const { store, keys } = await connected({ tuning: DEFAULT_TUNING });
    const records = Array.from({ length: READ_AHEAD_MIN_FILES }, (_, n) => revision(`r${n}`, `text ${n}`));
    const folder = await folderOf(records);
    const victim = `content/${sha256("text 7")}`;
    const onFolderProgress = ({ phase, done, total }) => {
      if (phase === "documents" && done === total) put(folder, victim, "TEXT 7");
    };

    await expect(store.import(folder, { onFolderProgress })).rejects.toMatchObject(
      refusedWith("digest_mismatch", victim),
    );

    // The store exists, so the refusal came from the server.
    expect([(await store.manifest()).objects, keys("content", "incoming/")]).toEqual([[], []]);
  });

  it("copies parts of a pack's size whole", async () => {
    const { store, content } = await connected();
    const folder = await folderOf(Array.from({ length: 40 }, (_, n) => revision(`r${n}`, `text ${n}`.padEnd(400))));
    const [put, copy] = [vi.spyOn(content, "put"), vi.spyOn(content, "copy")];

    await store.import(folder);

    expect(copy.mock.calls.length).toBeGreaterThan(5);
    expect(put.mock.calls.filter(([key]) => poolKindOf(key) === "pack")).toEqual([]);
    expect(await store.check({ deep: true })).toMatchObject({ intact: true, objects: 40 });
  });

  it.each([
    ["stays", "damaged_source"],
    ["kept", "damaged"],
  ])("takes nothing in when a staged %j changes", async (text, code) => {
    const { store, content, keys, beforeCall } = await connected();
    beforeCall("importStaged", async () => {
      const key = keys("content", text === "stays" ? "/base/packs/" : "/parts/")[0];
      content.objects.get(key)[content.objects.get(key).indexOf(text)] ^= 1;
    });

    await expect(store.import(await folderOf([kept]))).rejects.toMatchObject({ code });
    expect((await store.manifest()).objects).toEqual([]);
  });

  it("stages no payload in a dry run, and still checks each", async () => {
    const { store, beforeCall, traces } = await connected();
    await store.create();
    const large = revision("large", "canary".repeat(2 ** 18));
    const folder = await folderOf([revision("small", "canary"), large]);
    let staged: string[];
    beforeCall("importStaged", async () => {
      staged = traces("canary");
    });

    expect(await store.import(folder, { dryRun: true })).toMatchObject({ added: 2 });
    expect(staged).toEqual([]);
    put(folder, `content/${sha256(large.payload)}`, "canarY".repeat(2 ** 18));
    await expect(store.import(folder, { dryRun: true })).rejects.toMatchObject({ code: "digest_mismatch" });
  });

  it("loses its abandoned parts to a Forget that only bars a person", async () => {
    const { client, forget, traces } = await connected();
    const { staging } = await client.call("startStaging", { store: "s", format: WIRE_FORMAT });
    const send = (part: number) =>
      client.call("stagePart", { store: "s", staging, part }, { body: encodeRecords([revision("a", "canary")]) });
    await send(0);

    expect(await forget("s", { subject: "stranger" })).toMatchObject({ results: [{ generation: 2 }] });

    expect(traces("canary")).toEqual([]);
    await expect(send(1)).rejects.toMatchObject({ code: "interrupted" });
  });

  it("loses its parts at once when the process that took them is gone, unless a request adopts them", async () => {
    const { ctx, traces, rested } = await connected();
    const gone = { ...ctx, processName: "killed", workflow: { ...ctx.workflow, start: async () => {} } };
    const call = callInProcess(gone, () => FOLDER_OWNER);
    const stage = async (payload: string) => {
      const { staging } = await call("startStaging", { store: "s", format: WIRE_FORMAT });
      await call("stagePart", { store: "s", staging, part: 0 }, { body: encodeRecords([revision("a", payload)]) });
      return staging;
    };
    await stage("canary");
    const { request } = await call("importStaged", { store: "s", staging: await stage("adopted"), parts: 1 });

    await rested(await requestDisposal(ctx, "s"));
    expect(traces("canary")).toEqual([]);

    await resumeOpenRequests(ctx);
    expect(await rested(request)).toMatchObject({ status: "complete", results: [{ intake: { added: 1 } }] });
  });

  it("creates no store in a dry run", async () => {
    const { store, client } = await connected();

    expect(await store.import(await folderOf([kept]), { dryRun: true })).toMatchObject({ added: 1 });
    expect(await client.stores()).toEqual([]);
  });

  it("leaves nothing staged when the last payload turns out to be damaged", async () => {
    const { store, traces } = await connected();
    const chain = [revision("r0", "canary")];
    for (let n = 1; n < 20; n++) chain.push(revision(`r${n}`, `canary ${n}`.padEnd(400), chain.slice(-1)));
    const folder = await folderOf(chain);
    const path = `content/${sha256(chain[19].payload)}`;
    put(folder, path, "x".repeat(400));
    await store.create();

    await expect(store.import(folder)).rejects.toMatchObject(refusedWith("digest_mismatch", path));
    expect(traces("canary")).toEqual([]);
  });

  it("stores a payload that many revisions share once", async () => {
    const { store, ctx, traces } = await connected();
    Object.assign(ctx, { tuning: { ...ctx.tuning, inlineBytes: 2 ** 20 } });
    const folder = await folderOf(Array.from({ length: 30 }, (_, n) => revision(`r${n}`, "shared".padEnd(8000))));
    const copy = newPath();

    await store.import(folder);
    await store.export(copy);

    expect(traces("shared  ")).toHaveLength(1);
    expect(filesIn(copy)).toEqual(filesIn(folder));
  });

  it("is held to the store's limits", async () => {
    const { store } = await connected();
    await store.create();
    await store.setLimits({ maxPayloadBytes: 3 });

    await expect(store.import(await folderOf([kept]))).rejects.toMatchObject(refusedWith("limit", "content/"));
  });

  it("refuses what was forgotten by name, and with salvage never stages it or its dependents", async () => {
    const { store, forget, traces, beforeCall } = await connected();
    const { note, copy, records } = sample();
    const secret = revision("secret", "canary ".repeat(200));
    const derived = revision("derived", "canary too", [secret]);
    await store.import(await folderOf([note, secret]));
    await forget("s", { ids: [note.id, secret.id] });
    const folder = await folderOf([...records, secret, derived, revision("further", "canary 3", [derived]), kept]);
    let staged: string[];
    beforeCall("restoreStaged", async () => {
      staged = [...traces("canary"), ...traces("left behind"), ...traces("reviews")];
    });

    await expect(store.import(folder)).rejects.toMatchObject({
      category: "refused",
      message: expect.stringMatching(/^"revisions\/.*(note|secret)/),
      next: expect.stringContaining("--salvage"),
    });
    expect(await store.import(folder, { salvage: true })).toMatchObject({ added: 2, forgotten: 8, orphans: 1 });

    expect(staged).toEqual([]);
    expect(await store.manifest()).toEqual((await certifyFolder(await folderOf([copy, kept]))).manifest);
  });

  it.each(["stagePart", "importStaged"])("starts again when a Forget comes before %s", async (call) => {
    const { store, forget, beforeCall, keys } = await connected();
    await store.save("other", "goes");
    beforeCall(call, () => forget("s", { ids: ["other"] }));

    expect(await store.import(await folderOf([kept]))).toMatchObject({ added: 1, generation: 2 });
    expect(keys("content", "incoming/")).toEqual([]);
  });

  it("needs the role restore to salvage", async () => {
    const { clientOf, keys } = await connected();
    const store = clientOf({ principal: "w", grants: [{ store: "s", role: "write" }], selfApproval: "never" }).store(
      "s",
    );
    const folder = await folderOf([kept]);

    expect(await store.import(folder)).toMatchObject({ added: 1 });
    await expect(store.import(folder, { salvage: true })).rejects.toMatchObject({ code: "role_missing" });
    expect(keys("content", "incoming/")).toEqual([]);
  });

  it("takes in a reserved id only where it was exported", async () => {
    const { store, client, ctx, content } = await connected();
    await save(ctx, "s", { id: "forgetgate/own", payload: "real" }, { reserved: true });
    const exported = newPath();
    await store.export(exported);
    const forged = await folderOf([revision("forgetgate/own", "forged")]);

    await expect(store.import(forged)).rejects.toMatchObject({ code: "reserved_id" });
    await expect(store.import(forged, { salvage: true })).rejects.toMatchObject({ code: "reserved_id" });
    await expect(client.store("new").import(exported)).rejects.toMatchObject({ code: "reserved_id" });
    content.objects.clear();

    expect(await store.import(exported, { salvage: true })).toMatchObject({ added: 1 });
    expect(await client.stores()).toEqual(["s"]);
  });
});

describe("the server, given parts that no folder reader has checked", () => {
  const first = revision("first", "one");
  const second = revision("second", "two", [first]);
  const chosen = selection([first], [first]);
  const orphan = { kind: "content", document: Buffer.from(sha256("a")), payload: Buffer.from("b") };

  async function send({ client }, records, perPart = 1) {
    const { staging } = await client.call("startStaging", { store: "s", format: WIRE_FORMAT });
    const parts = runsOf(records, perPart);
    for (const [part, some] of parts.entries()) {
      await client.call("stagePart", { store: "s", staging, part }, { body: encodeRecords(some) });
    }
    return client.call("importStaged", { store: "s", staging, parts: parts.length });
  }

  it.each([
    ["a changed payload", [{ ...first, payload: Buffer.from("won") }], "digest_mismatch"],
    ["changed orphan content", [orphan], "digest_mismatch"],
    ["a payload that never came", [{ ...first, payload: 3 }], "missing_object"],
    ["a repeat whose payload never came", [first, { ...first, payload: 3 }], "missing_object"],
    [
      "orphan content under two sizes",
      [
        { ...orphan, payload: 1 },
        { ...orphan, payload: 2 },
      ],
      "size_mismatch",
    ],
    ["a malformed document", [{ ...first, document: Buffer.from("{}"), payload: NO_BYTES }], "invalid_revision"],
    ["an absent dependency", [second], "missing_object"],
    ["a dependency under another id", [first, revision("x", "", [{ ...first, id: "other" }])], "id_mismatch"],
    [
      "a dependency on a selection",
      [first, chosen, revision("x", "", [{ id: chosen.digest, revision: chosen.digest }])],
      "missing_object",
    ],
    ["a selection with a stranger", [first, second, selection([first], [first, second])], "invalid_selection"],
    ["a selection of what is absent", [chosen], "missing_object"],
    ["a selection short of its closure", [first, second, selection([second], [second])], "invalid_selection"],
    [
      "a stream with a gap",
      [first, chosen, decision(2, { selection: chosen.digest, previous: first.digest })],
      "invalid_stream",
    ],
  ])("refuses %s, across parts and within one", async (_, records, code) => {
    const product = await connected();

    await expect(send(product, records)).rejects.toMatchObject({ code });
    await expect(send(product, records, Infinity)).rejects.toMatchObject({ code });
    expect((await product.store.manifest()).objects).toEqual([]);
  });

  it.each([1, 2, Infinity])("takes records in any order, and repeated, %d to a part", async (perPart) => {
    const product = await connected();
    const { request } = await send(product, [chosen, second, second, first, second, first], perPart);

    expect(await product.rested(request)).toMatchObject({ status: "complete", results: [{ intake: { added: 3 } }] });
    expect(await product.store.check({ deep: true })).toMatchObject({ intact: true, objects: 3 });
    expect((await product.forget("s", { ids: ["first"] })).results).toMatchObject([{ counts: { revisions: 2 } }]);
  });

  it.each([
    ["nothing", () => NO_BYTES],
    ["a part with its start cut off", (part) => part.subarray(1)],
    [
      "a part with bytes to spare",
      (part) => Buffer.concat([part.subarray(0, -14), Buffer.from("x"), part.subarray(-14)]),
    ],
    ["a part that miscounts", (part) => Buffer.concat([part.subarray(0, -4), Buffer.from([255, 255, 255, 255])])],
  ])("refuses %s", async (_, spoil) => {
    const { client, keys } = await connected();
    const { staging } = await client.call("startStaging", { store: "s", format: WIRE_FORMAT });
    const body = spoil(encodeRecords([first]));

    await expect(client.call("stagePart", { store: "s", staging, part: 0 }, { body })).rejects.toMatchObject({
      code: "invalid_part",
    });
    expect(keys("content", "incoming/")).toEqual([]);
  });

  it.each([{ maxPayloadBytes: 2 }, { maxTotalBytes: 100 }, { maxObjects: 1 }])("holds them to %j", async (limits) => {
    const product = await connected();
    await product.store.create();
    await product.store.setLimits(limits);

    await expect(send(product, [first, second])).rejects.toMatchObject({ code: "limit" });
  });

  it("stages nothing that was forgotten, derives from it, or could be it", async () => {
    const product = await connected();
    await product.store.import(await folderOf([first]));
    await product.forget("s", { ids: ["first"] });

    await expect(send(product, [first])).rejects.toMatchObject({ code: "forgotten" });
    await expect(send(product, [second])).rejects.toMatchObject({ code: "forgotten" });
    await expect(send(product, [{ ...orphan, payload: Buffer.from("a") }])).rejects.toMatchObject({
      code: "orphan_content",
    });
    expect(product.keys("content", "incoming/")).toEqual([]);
  });

  it("refuses a staging name that it did not give", async () => {
    const { client } = await connected();
    const { staging } = await client.call("startStaging", { store: "s", format: WIRE_FORMAT });

    await expect(
      client.call("stagePart", { store: "s", staging: `x${staging}`, part: 0 }, { body: NO_BYTES }),
    ).rejects.toMatchObject({ code: "unknown_staging" });
  });
});
