import { describe, expect, it } from "vitest";
import { AWS_HOSTING } from "../../lib/adapters/aws/aws-hosting.ts";
import { createDocument } from "../../lib/features/evidence/events.ts";
import { recordMessage } from "../../lib/features/evidence/messages.ts";
import { newId } from "../../lib/features/evidence/names.ts";
import { addAliases } from "../../lib/features/people/admit.ts";
import { sha256 } from "../../lib/kernel/common/digest.ts";
import { setLimits } from "../../lib/store/access/stores.ts";
import { save, saveMany } from "../../lib/store/saves/save.ts";
import { startUpload } from "../../lib/store/saves/uploads.ts";
import { ADA, BOB, peopleWorld } from "../features/people/people.ts";
import { intercept } from "../forget/faults/intercept.ts";

const item = { id: "chat", payload: "text", about: [ADA] };
const absent = { id: "absent", revision: sha256("absent") };
const large = { size: 1000, sha256: sha256("other bytes") };
const document = { title: "Lease", text: "Terms", signers: [{ name: "Ada", address: ADA }] };
const message = { kind: "invitation", channel: "email", to: ADA, title: "Sign", body: "Please" } as const;
const saving = (change) => (ctx, store) => save(ctx, store, { ...item, ...change });
const linking = (change) => (ctx, store) => {
  ctx.content.presign = async () => ({ url: "http://127.0.0.1/", headers: {} });
  return startUpload({ ...ctx, ...AWS_HOSTING }, store, { id: "chat", about: [ADA], ...large, ...change });
};
async function* zeros() {
  yield Buffer.alloc(1000);
}

/** Each with the code in a store that exists, and in a new one if that differs. */
const ANYWHERE = [
  ["a reserved id", saving({ id: "forgetgate/x" }), "reserved_id"],
  ["a bad id", saving({ id: " chat" }), "invalid_text"],
  ["a bad media type", saving({ mediaType: "" }), "invalid_text"],
  ["a bad identifier among several", saving({ about: [ADA, ""] }), "invalid_text"],
  ["text that is not Unicode", saving({ payload: "\ud800" }), "invalid_payload"],
  ["a stream with other bytes", saving({ payload: { ...large, open: zeros } }), "payload_changed"],
  ["a stream of another size", saving({ payload: { size: 1001, open: zeros } }), "payload_changed"],
  ["an absent upload", saving({ payload: { ...large, upload: "x" } }), "upload_expired", "unknown_store"],
  ["a payload above the limit", saving({ payload: { size: 2 ** 32, open: zeros } }), "limit"],
  ["a missing dependency", saving({ dependencies: [absent] }), "missing_object", "unknown_store"],
  ["a dependency in another store", saving({ dependencies: [{ ...absent, store: "t" }] }), "wrong_store"],
  [
    "a later item as a dependency",
    (ctx, store) => saveMany(ctx, store, [item, { ...item, dependencies: [2] }]),
    "invalid_reference",
  ],
  ["a link for a reserved id", linking({ id: "forgetgate/x" }), "reserved_id"],
  ["a link with a missing dependency", linking({ dependencies: [absent] }), "missing_object", "unknown_store"],
  [
    "a document with a missing source",
    (ctx, store) => createDocument(ctx, store, { ...document, dependencies: [absent] }, "app"),
    "missing_object",
    "unknown_store",
  ],
  [
    "a message about an unknown document",
    (ctx, store) => recordMessage(ctx, store, { ...message, document: newId(ctx, "doc") }, "app"),
    "unknown_document",
    "unknown_store",
  ],
  ["a bad alias", (ctx, store) => addAliases(ctx, store, ADA, ["user-1", ""]), "invalid_text"],
] as const;

const stored = ({ content, witness }) => [...content.objects.keys(), ...witness.objects.keys()];

async function expectNoTrace(world, call: () => Promise<unknown>, code: string) {
  const before = stored(world);
  await expect(call()).rejects.toMatchObject({ code });
  expect(stored(world)).toEqual(before);
}

describe("a refused call leaves no store, person or claim", () => {
  it.each(ANYWHERE.map(([name, call, code, inNew]) => ({ name, call, code, inNew })))(
    "$name",
    async ({ call, code, inNew }) => {
      const world = await peopleWorld();
      await world.put("other", [BOB]);

      await expectNoTrace(world, () => call(world.ctx, "s"), code);
      await expectNoTrace(world, () => call(world.ctx, "new"), inNew ?? code);
    },
  );

  it("what an erasure bars", async () => {
    const world = await peopleWorld();
    const { ctx, put, erase } = world;
    const gone = await put("gone", [BOB]);
    await put("kept", ["user-1"]);
    await erase([BOB]);
    const signers = [...document.signers, { name: "Bob", address: BOB }];

    await expectNoTrace(world, () => put("chat", [ADA], gone), "forgotten");
    await expectNoTrace(world, () => put("chat", [ADA, BOB]), "subject_erased");
    await expectNoTrace(world, () => createDocument(ctx, "s", { ...document, signers }, "app"), "subject_erased");
    await expectNoTrace(world, () => addAliases(ctx, "s", ADA, ["user-2", BOB]), "subject_erased");
    await expectNoTrace(world, () => addAliases(ctx, "s", ADA, ["user-2", "user-1"]), "alias_taken");
  });

  it.each([{ maxPayloadBytes: 3 }, { maxObjects: 1 }, { maxTotalBytes: 3 }, { maxDocumentBytes: 10 }])(
    "the limit %o",
    async (limits) => {
      const world = await peopleWorld();
      const { ctx, put } = world;
      await put("other", []);
      await setLimits(ctx, "s", limits);

      await expectNoTrace(world, () => put("chat", [ADA]), "limit");
      await expectNoTrace(world, () => createDocument(ctx, "s", document, "app"), "limit");
      await expectNoTrace(world, () => recordMessage(ctx, "s", message, "app"), "limit");
    },
  );
});

it("creates no person for an upload link, which may never be used", async () => {
  const { ctx, status } = await peopleWorld();

  expect(await linking({})(ctx, "s")).toMatchObject({ payload: large });
  expect(await status(ADA)).toBe("unknown");
});

it("saves about the winner when a new identifier becomes an alias meanwhile", async () => {
  const { ctx, content, put, erase, ids } = await peopleWorld();
  await put("other", []);
  intercept(content, "put", /claims/, async (go) => go(await addAliases(ctx, "s", "user-1", [ADA])));

  await put("chat", [ADA]);
  await erase(["user-1"]);

  expect(await ids()).toEqual(["other"]);
});
