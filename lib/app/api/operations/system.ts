import { z } from "zod";
import { issueLocalToken } from "../../../kernel/access/local-tokens.ts";
import { FOLDER_OWNER } from "../../../kernel/access/roles.ts";
import { identity, tokenRequest } from "../../../kernel/access/schemas.ts";
import { VERSION } from "../../../kernel/common/version.ts";
import { forbidden } from "../../../kernel/errors/errors.ts";
import { defineOperation } from "../definition/operation.ts";

export const health = defineOperation({
  summary: "Says that the API is up",
  method: "GET",
  path: "/health",
  access: "public",
  input: z.object({}),
  output: z.object({ status: z.literal("ok"), version: z.string() }),
  handler: async () => ({ status: "ok" as const, version: VERSION }),
});

export const jwks = defineOperation({
  summary: "Gives the public keys that verify receipts and certificates",
  method: "GET",
  path: "/jwks",
  access: "public",
  input: z.object({}),
  output: z.object({ keys: z.array(z.record(z.string(), z.unknown())) }),
  handler: async (ctx) => ({ keys: [{ ...(await ctx.keys.publicKey()) }] }),
});

export const whoami = defineOperation({
  summary: "Gives the caller's principal id and roles",
  method: "GET",
  path: "/whoami",
  access: "signed-in",
  input: z.object({}),
  output: identity,
  handler: async (_ctx, caller) => caller,
});

export const issueToken = defineOperation({
  summary: "Signs a token for a local data folder",
  method: "POST",
  path: "/tokens",
  access: ["owner"],
  input: tokenRequest,
  output: z.object({ token: z.string() }),
  async handler(ctx, caller, input) {
    // A token that could sign tokens would never really expire.
    if (caller.principal !== FOLDER_OWNER.principal) {
      throw forbidden("not_folder_owner", "Only a command run on the data folder itself can sign a token.");
    }
    return { token: await issueLocalToken(ctx, input) };
  },
});
