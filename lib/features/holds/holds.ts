import { hastenRenewal, markRenewalDue } from "../../forget/control/renewal.ts";
import { resumeOpenRequests } from "../../forget/control/resume.ts";
import { requestDisposal } from "../../forget/requests/submit.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { codeOf, notFound } from "../../kernel/errors/errors.ts";
import { assertText } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { ImageReader } from "../../storage/image/image-reader.ts";
import { type Handle, handlesFor } from "../../storage/journal/handles.ts";
import { changeHolds, type Hold, holdsOf } from "../../storage/journal/holds.ts";
import { append } from "../../storage/journal/journal.ts";
import { markCleanupDue } from "../../store/access/long-tail.ts";
import { standingOf, unknownPerson } from "../../store/people/standing.ts";
import { identifierOf } from "../../store/person-records/spellings.ts";
import { noteReference, referenceTermsOf } from "../register/hold-references.ts";
import type * as schemas from "./schemas.ts";

export type HoldTarget = Inferred<typeof schemas.holdTarget>;

/** A hold on an alias is a hold on the person. */
async function resolveTarget(
  image: ImageReader,
  target: Exclude<HoldTarget, { everything: true }>,
): Promise<{ scope: "id" | "subject"; name: Handle; people?: readonly Handle[] }> {
  const { head, handles } = image;
  if ("subject" in target) {
    const standing = await standingOf(image, identifierOf(target.subject));
    if (standing.status !== "present") throw unknownPerson(head.store, target.subject);
    return { scope: "subject", name: handles("id", standing.person.id), people: standing.people };
  }
  assertText(target.id, "id");
  // An id that is damaged can be held, and needs it most.
  if ((await unlessDamaged(image.historyOf(target.id)))?.stored.length !== 0)
    return { scope: "id", name: handles("id", target.id) };
  throw notFound("unknown_id", `Store ${head.store} has no id "${target.id}" to hold.`);
}

/**
 * Places a hold. The target is looked up inside the journal append, which orders it against any replacement. If the
 * hold comes first, that replacement cannot retire. If the replacement comes first, a target that it removed is
 * refused.
 */
export async function placeHold(
  ctx: Context,
  store: string,
  target: HoldTarget,
  by: string,
  reference?: string,
): Promise<Hold> {
  const handles = await handlesFor(ctx, store);
  const terms = await referenceTermsOf(ctx, store, reference);
  const placing = { id: `hold-${ctx.random(8).toString("hex")}`, by, at: ctx.clock.now(), ...terms };
  let hold: Hold = { ...placing, scope: "store" };
  await append(ctx, store, async (head) => {
    const holds = await holdsOf(ctx, head);
    if (holds.some(({ id }) => id === placing.id)) return undefined;
    if (!("everything" in target)) {
      hold = { ...placing, ...(await resolveTarget(new ImageReader(ctx, head, handles), target)) };
    }
    return { kind: "holds", holds: await changeHolds(ctx, head, hold) };
  });
  ctx.log("hold_placed", { store, hold: hold.id, scope: hold.scope, by });
  return noteReference(ctx, store, hold, reference);
}

/** Releases a hold. Requests that waited for it then go on by themselves, under their existing approval. */
export async function releaseHold(ctx: Context, store: string, id: string, by: string): Promise<Hold> {
  let released: Hold | undefined;
  await append(ctx, store, async (head) => {
    const holds = await holdsOf(ctx, head);
    const hold = holds.find((each) => each.id === id);
    if (!hold) return undefined;
    released ??= hold;
    await Promise.all([markRenewalDue(ctx, store), head.deleted && markCleanupDue(ctx, store)]);
    const left = holds.length > 1 ? await changeHolds(ctx, head, id) : undefined;
    return { kind: "holds", holds: left, released: { hold: id, by } };
  });
  if (!released) throw notFound("unknown_hold", `Store ${store} has no hold ${id}.`);
  ctx.log("hold_released", { store, hold: id, scope: released.scope, by });
  // The release is in force, so its caller must not be told that it failed. The schedule does all of these too.
  for (const followUp of [resumeOpenRequests, hastenRenewal, ...(released.hasNote ? [requestDisposal] : [])]) {
    await followUp(ctx, store).catch((error: unknown) => ctx.log("resume_failed", { store, code: codeOf(error) }));
  }
  return released;
}
