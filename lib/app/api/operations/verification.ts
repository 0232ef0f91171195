import { Readable } from "node:stream";
import { z } from "zod";
import { fingerprint } from "../../../features/evidence/formats.ts";
import { verdict } from "../../../features/evidence/schemas.ts";
import { certificateByLink, copyByLink } from "../../../features/evidence/signer-links.ts";
import * as verification from "../../../features/evidence/verify.ts";
import { linkLimit } from "../../../features/retention/demo-links.ts";
import { defineOperation } from "../definition/operation.ts";
import { byteStream } from "../schemas/common.ts";
import { limitRate } from "./rate-limit.ts";

const byLink = z.object({ token: z.string().max(1000) });

export const verifyDocument = defineOperation({
  summary: "Says whether a document still agrees with its certificate, by its code or its PDF's fingerprint",
  method: "POST",
  path: "/public/verify",
  access: "public",
  input: z
    .strictObject({ code: z.string().min(1).max(64).optional(), fingerprint: fingerprint.optional() })
    .refine((clue) => !clue.code !== !clue.fingerprint, "Expected either a code or a fingerprint"),
  output: verdict,
  async handler(ctx, caller, { code = "", fingerprint }) {
    await limitRate(ctx, caller);
    return verification.verifyDocument(ctx, fingerprint ? { fingerprint } : { code });
  },
});

export const signerCopy = defineOperation({
  summary: "Gives a signer the sealed PDF. It never serves a redacted document.",
  method: "GET",
  path: "/public/signed.pdf",
  access: "public",
  input: byLink,
  output: byteStream,
  async handler(ctx, caller, { token }) {
    await limitRate(ctx, caller);
    return Readable.from([(await copyByLink(ctx, token, linkLimit)).pdf]);
  },
});

export const signerCertificate = defineOperation({
  summary: "Gives a signer the certificate with their own disclosures, until the document is redacted",
  method: "GET",
  path: "/public/certificate",
  access: "public",
  input: byLink,
  output: z.object({ certificate: z.string() }),
  async handler(ctx, caller, { token }) {
    await limitRate(ctx, caller);
    return { certificate: await certificateByLink(ctx, token, linkLimit) };
  },
});
