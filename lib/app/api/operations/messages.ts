import { z } from "zod";
import { messageId } from "../../../features/evidence/formats.ts";
import { messageInput } from "../../../features/evidence/inputs.ts";
import * as listing from "../../../features/evidence/listing.ts";
import * as messages from "../../../features/evidence/messages.ts";
import { messageRecord, messageSummary } from "../../../features/evidence/schemas.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { defineOperation } from "../definition/operation.ts";
import { pageLimit } from "../schemas/common.ts";
import { inMessagePath } from "../schemas/evidence.ts";

export const recordMessage = defineOperation({
  summary: "Records a message that the application sends",
  method: "POST",
  path: "/stores/{store}/messages",
  access: ["write"],
  input: messageInput.extend({ store }),
  output: messageSummary,
  handler: (ctx, caller, { store, ...input }) => messages.recordMessage(ctx, store, input, caller.principal),
  replay: { remember: ({ id }) => id, recall: (ctx, { store }, id) => messages.getMessage(ctx, store, id) },
});

export const markDelivered = defineOperation({
  summary: "Records that a message was delivered, which starts its retention period",
  method: "POST",
  path: "/stores/{store}/messages/{message}/delivered",
  access: ["write"],
  input: z.strictObject(inMessagePath),
  output: messageSummary,
  handler: (ctx, caller, { store, message }) => messages.markDelivered(ctx, store, message, caller.principal),
});

export const getMessage = defineOperation({
  summary: "Gives a message, with its address and body until it is redacted",
  method: "GET",
  path: "/stores/{store}/messages/{message}",
  access: ["read"],
  input: z.object(inMessagePath),
  output: messageRecord,
  handler: (ctx, _caller, { store, message }) => messages.getMessage(ctx, store, message),
});

export const listMessages = defineOperation({
  summary: "Lists a store's messages, oldest first",
  method: "POST",
  path: "/stores/{store}/messages/list",
  access: ["read", "void", "audit"],
  input: z.strictObject({ store, after: messageId.optional(), limit: pageLimit }),
  output: z.object({ items: z.array(messageSummary), next: z.string().optional() }),
  handler: (ctx, _caller, { store, ...query }) => listing.listMessages(ctx, store, query),
});
