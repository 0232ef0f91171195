import { z } from "zod";
import * as pages from "../../../features/transfer/export-pages.ts";
import { exportPlan, pageAddress, position, writtenCopy } from "../../../features/transfer/schemas.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { link } from "../../../kernel/ports/schemas.ts";
import { type Bytes, defineOperation } from "../definition/operation.ts";
import { byteStream } from "../schemas/common.ts";
import { wireFormat } from "../schemas/transfer.ts";

const payloadAddress = pageAddress.extend({ record: position });

async function* asStream(bytes: Buffer): Bytes {
  yield bytes;
}

export const startExport = defineOperation({
  summary: "Fixes the contents of an export or a bundle, and records it as an outside copy",
  method: "POST",
  path: "/stores/{store}/export/start",
  access: ["read"],
  input: z.strictObject({
    store,
    kind: z.enum(["export", "bundle"]),
    format: wireFormat,
    omitLost: z.boolean().optional().describe("Leave out what is lost and all that needs it, in place of refusing"),
  }),
  output: exportPlan,
  handler: (ctx, caller, { store, kind, omitLost }) =>
    pages.planExport(ctx, store, { kind, omitLost, by: caller.principal }),
});

export const exportPage = defineOperation({
  summary: "Gives up to sliceBytes of a page's records, or `interrupted` if the image has been replaced",
  method: "POST",
  path: "/stores/{store}/export/page",
  access: ["read"],
  input: pageAddress.extend({ offset: position }),
  output: byteStream,
  handler: async (ctx, _caller, { offset, ...address }) => asStream(await pages.readExportPage(ctx, address, offset)),
});

export const linkExportPayload = defineOperation({
  summary: "Gives a link to a payload that its page leaves out, or null where it comes from exportPayload",
  method: "POST",
  path: "/stores/{store}/export/payload-link",
  access: ["read"],
  input: payloadAddress,
  output: z.object({ link: link.nullable() }),
  handler: async (ctx, _caller, { record, ...address }) => ({
    link: (await pages.linkExportPayload(ctx, address, record)) ?? null,
  }),
});

export const exportPayload = defineOperation({
  summary: "Streams a payload that its page leaves out",
  method: "POST",
  path: "/stores/{store}/export/payload",
  access: ["read"],
  input: payloadAddress,
  output: byteStream,
  handler: (ctx, _caller, { record, ...address }) => pages.openExportPayload(ctx, address, record),
});

export const closeExport = defineOperation({
  summary: "Confirms that nothing was forgotten since an export began, and notes what the copy is known by",
  method: "POST",
  path: "/stores/{store}/export/close",
  access: ["read"],
  input: z.strictObject({ store, ticket: z.string(), ...writtenCopy.shape }),
  output: z.object({}),
  handler: (ctx, _caller, { store, ticket, ...written }) =>
    pages.closeExport(ctx, store, ticket, written).then(() => ({})),
});

export const abandonExport = defineOperation({
  summary: "Marks the caller's own export as destroyed, after it failed and what it wrote was deleted",
  method: "POST",
  path: "/stores/{store}/export/abandon",
  access: ["read"],
  input: z.strictObject({ store, copy: z.string() }),
  output: z.object({}),
  handler: (ctx, caller, { store, copy }) => pages.abandonExport(ctx, store, copy, caller.principal).then(() => ({})),
});
