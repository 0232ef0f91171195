import { sampleSignature } from "../../../examples/signing/pictures.ts";
import { createDocument, recordEvent } from "../../../lib/features/evidence/events.ts";
import { finishDocument } from "../../../lib/features/evidence/finish.ts";
import { getDocument } from "../../../lib/features/evidence/record.ts";
import { redact } from "../../../lib/features/evidence/redact.ts";
import { verifyDocument } from "../../../lib/features/evidence/verify.ts";
import { waitForRequest } from "../../../lib/forget/control/resume.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { installation } from "../../support/installation.ts";

export const STORE = "acme";
export const ADA = { name: "Ada Sample", address: "ada@example.com" };
export const BEN = { name: "Ben Sample", address: "ben@example.com" };
export const AGREEMENT = { title: "Ladder loan", text: "One ladder is lent until spring.", signers: [ADA, BEN] };
export const SIGNATURE = sampleSignature();

/** An installation whose clock can be moved, with shorthands for one store's documents. */
export async function signing(overrides = {}) {
  let offset = Date.UTC(2031, 4, 6, 12) - Date.now();
  const clock = { ...systemClock, now: () => Date.now() + offset };
  const site = await installation({ clock, ...overrides });
  const { ctx } = site;
  const create = (changes = {}) => createDocument(ctx, STORE, { ...AGREEMENT, ...changes }, "app");
  const finish = ({ id }, outcome, fields = {}) => finishDocument(ctx, STORE, id, { outcome, ...fields }, "app");
  async function signed(changes = {}) {
    const document = await create(changes);
    for (const { id: signer } of document.signers) {
      const particulars = { signatureImage: SIGNATURE, ipAddress: "192.0.2.17" };
      await recordEvent(ctx, STORE, document.id, { kind: "signed", signer, method: "drawn", particulars }, "app");
    }
    return document;
  }
  const submitRedaction = ({ id }, fields = {}) =>
    redact(ctx, STORE, { by: "clerk", records: [{ id, reason: "subject-request", ...fields }] });
  return {
    ...site,
    advance(milliseconds: number) {
      offset += milliseconds;
    },
    create,
    signed,
    finish,
    completed: async (changes = {}) => (await finish(await signed(changes), "completed")).document,
    /** Finished, and with no PDF yet. */
    voided: async (changes = {}) => (await finish(await create(changes), "void")).document,
    get: ({ id }) => getDocument(ctx, STORE, id),
    submitRedaction,
    redacted: async (record, fields = {}) => site.rested(await submitRedaction(record, fields)),
    verify: ({ certificate }) => verifyDocument(ctx, { code: certificate.code }),
    /** Runs an action once, ahead of the first write to a bucket that `matches`. */
    beforePut(bucket: "content" | "witness", matches: (key: string) => boolean, action: () => Promise<unknown>) {
      const objects = site[bucket];
      const put = objects.put;
      objects.put = async (key, ...rest) => {
        if (matches(key)) {
          objects.put = put;
          await action();
        }
        return put.call(objects, key, ...rest);
      };
    },
  };
}

/** For use inside a write, which a disposal waits for. */
export const untilStatus = (ctx, id: string, wanted: string) =>
  waitForRequest(ctx, id, 60_000, ({ status }) => status === wanted);
