import { decodeJwt } from "jose";
import type { Receipt } from "../../../../lib/features/receipts/receipt.ts";
import { describe } from "../../items.ts";
import { check, checkSays } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { evidenceOf } from "../model/effects.ts";
import { type Forget, isRevision, type Pass } from "../model/facts.ts";
import type { Story } from "../story.ts";

export async function receiptsOf({ client, world }: Story, request: string): Promise<Receipt[]> {
  const { receipts } = await client.call("getReceipts", { store: STORE, request });
  for (const _ of receipts) world.count("compared: receipt");
  return receipts.map((jws) => decodeJwt<Receipt>(jws));
}

/** A destination is named only if it answered for this generation, and it has been told of all that went. */
function checkDestinations({ model, world }: Story, what: string, receipt: Receipt, pass: Pass): void {
  for (const { name, moment, receiver } of model.destinations) {
    const isNamed = receipt.verified.acknowledgedBy.includes(name);
    const hasAnswered = receiver.generations.has(pass.generation);
    check(!isNamed || hasAnswered, "Honest", `${what} says that ${name} acknowledged a call that it never got`);
    if (moment > pass.moment) continue;
    for (const who of pass.erased) {
      check(receiver.people.has(world.handles("id", model.subject(who).name)), "Gone", `${name} still has ${who}`);
      check(isNamed, "Honest", `${what} leaves out ${name}, which acknowledged`);
    }
    for (const fact of [...pass.effect.removed].filter((each) => isRevision(each) && each.digest)) {
      check(receiver.keys.has(world.handles("object", fact.digest)), "Gone", `${name} still has ${describe(fact)}`);
      check(isNamed, "Honest", `${what} leaves out ${name}, which acknowledged`);
    }
  }
}

function checkReceipt(story: Story, what: string, receipt: Receipt, pass: Pass): void {
  const { counts, effect, generation, generationBefore, hasImage } = pass;
  const listsOwnGeneration = pass.hasPurged && generation === generationBefore;
  const copies = story.model.outsideCopies.slice(0, pass.copiesAtEnd);
  const said = {
    ...receipt,
    ...receipt.removed,
    ...receipt.stays,
    hasImage: receipt.verified.image !== undefined,
    copies: receipt.stays.outsideCopies?.count,
  };
  checkSays(what, said, {
    ...counts,
    outcome: counts.held > 0 ? "held" : "complete",
    generationBefore,
    generation,
    evidence: evidenceOf(effect),
    hasImage,
    copies: copies.filter((taken) => taken < generation || (listsOwnGeneration && taken === generation)).length,
  });
  checkDestinations(story, what, receipt, pass);
}

async function checkReceiptsOf(story: Story, forget: Forget): Promise<void> {
  const { id, passes } = forget;
  const status = story.statusOf(forget);
  const receipts = await receiptsOf(story, id);
  const signed = status === "disposing" ? passes.slice(0, -1) : passes;
  const isStopped = status === "rejected" || status === "cancelled";
  checkSays(id, { receipts: receipts.length }, { receipts: signed.length + Number(isStopped) });
  for (const [index, pass] of signed.entries())
    checkReceipt(story, `receipt ${index + 1} of ${id}`, receipts[index], pass);
  if (!isStopped) return;
  const last = receipts.at(-1);
  checkSays(`the last receipt of ${id}`, { ...last, ...last.removed }, { outcome: status, revisions: 0, streams: 0 });
}

/** One receipt for each finished pass, and one for a request that ended undone. */
export async function checkReceipts(story: Story): Promise<void> {
  const { model, world } = story;
  for (const forget of model.forgets) await checkReceiptsOf(story, forget);
  const erased = model.forgets.flatMap(({ passes }) => passes).flatMap((pass) => pass.erased);
  const handles = new Set(erased.map((who) => world.handles("id", model.subject(who).name)));
  for (const { name, receiver } of model.destinations) {
    check(
      [...receiver.people].every((handle) => handles.has(handle)),
      "Exact",
      `${name} was told to erase someone who stays`,
    );
  }
}
