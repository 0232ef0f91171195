// No Forget reaches a file that has been downloaded, so each is recorded as an outside copy before its bytes are read.

import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { getOutsideCopy, recordOutsideCopy } from "../outside/copies.ts";
import { getEvidence, requireCertificate } from "./record.ts";
import { type Copy, getCopy } from "./sealed-copy.ts";

/** A redacted PDF names nobody, so only a sealed one is recorded. */
export async function downloadPdf(ctx: Context, store: string, document: string, by: string): Promise<Copy> {
  const { generation } = await enter(ctx, store);
  const record = await getEvidence(ctx, store, document);
  requireCertificate(record);
  if (!record.redaction) await recordOutsideCopy(ctx, store, { kind: "document", generation, by, document });
  return getCopy(ctx, store, document);
}

/**
 * Records that a signer holds a copy. Whoever has a link can use it without end, and the witness keeps every record, so
 * one record stands for all of a signer's downloads in a generation, until it is marked as destroyed.
 */
export async function recordSignersCopy(ctx: Context, store: string, document: string, signer: string): Promise<void> {
  const { generation } = await enter(ctx, store);
  const copy = { kind: "document", generation, by: `signer:${signer}`, document } as const;
  for (let turn = 0; ; turn++) {
    const { id } = await recordOutsideCopy(ctx, store, copy, `${signer.replace("sig_", "")}${turn}-g${generation}`);
    if (!(await getOutsideCopy(ctx, store, id)).destroyed) return;
  }
}
