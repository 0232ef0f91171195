import { z } from "zod";
import { store } from "../../../kernel/common/schemas.ts";
import { conflict } from "../../../kernel/errors/errors.ts";
import { looseReference, reference } from "../../../store/access/schemas.ts";
import type { Payload } from "../../../store/saves/payload.ts";
import * as saves from "../../../store/saves/save.ts";
import { saveFields, upload, uploadedPayload } from "../../../store/saves/schemas.ts";
import * as uploads from "../../../store/saves/uploads.ts";
import { type Bytes, defineOperation } from "../definition/operation.ts";
import { base64 } from "../schemas/common.ts";

const largeSave = z.strictObject({
  store,
  ...saveFields.shape,
  ...uploadedPayload.omit({ upload: true }).shape,
  dependencies: z.array(looseReference).optional(),
});

/** The client sends `base64`, and each form that is tried before it costs an error. */
const payload = z.union([z.strictObject({ base64 }), z.strictObject({ text: z.string() }), uploadedPayload], {
  error: "Expected {text}, {base64}, or the payload that startUpload gave",
});

const item = z.strictObject({
  ...saveFields.shape,
  payload,
  dependencies: z
    .array(z.union([looseReference, z.int()], { error: "Expected {id, revision}" }))
    .optional()
    .describe("A number names an earlier item of the same call"),
});

function decode(given: z.output<typeof payload>): Payload {
  if ("text" in given) return given.text;
  return "base64" in given ? Buffer.from(given.base64, "base64") : given;
}

/** Lets the body be read once. If a replacement makes the save start over, the caller has to send the bytes again. */
function openOnce(body: Bytes): () => Bytes {
  let opened = false;
  return () => {
    if (opened) throw conflict("upload_expired", "The store was replaced during the upload. Send it again.");
    opened = true;
    return body;
  };
}

export const save = defineOperation({
  summary: "Saves all the items or none, and creates a store that is new",
  method: "POST",
  path: "/stores/{store}/artifacts/save",
  access: ["write"],
  input: z.strictObject({ store, items: z.array(item) }),
  output: z.object({ references: z.array(reference) }),
  usesMemo: true,
  async handler(ctx, _caller, { store, items }, _body, memo) {
    const decoded = items.map((each) => ({ ...each, payload: decode(each.payload) }));
    return { references: await saves.saveMany(ctx, store, decoded, { memo }) };
  },
});

export const startUpload = defineOperation({
  summary: "Gives a link for a large payload, or null where it must go through saveStream",
  method: "POST",
  path: "/stores/{store}/artifacts/start-upload",
  access: ["write"],
  input: largeSave,
  output: z.object({ upload: upload.nullable() }),
  handler: async (ctx, _caller, { store, ...item }) => ({
    upload: (await uploads.startUpload(ctx, store, item)) ?? null,
  }),
});

export const saveStream = defineOperation({
  summary: "Saves one artifact whose payload streams in the body",
  method: "PUT",
  path: "/stores/{store}/artifacts/stream",
  access: ["write"],
  input: largeSave,
  output: reference,
  usesMemo: true,
  async handler(ctx, _caller, { store, size, sha256, ...item }, body, memo) {
    return saves.save(ctx, store, { ...item, payload: { size, sha256, open: openOnce(body) } }, { memo });
  },
});
