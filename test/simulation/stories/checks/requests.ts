import { describe } from "../../items.ts";
import { check, checkSays } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { heldBackBy, nextEffect } from "../model/effects.ts";
import { type Access, type Forget, isRevision } from "../model/facts.ts";
import { outcomeOf } from "../model/people.ts";
import { DAY } from "../model/retention.ts";
import type { Story } from "../story.ts";

/** A request that names people has a month, and a story waits 20 days at a time. */
export const isOverdue = (story: Story, forget: Forget): boolean =>
  forget.roots.people !== undefined &&
  !forget.roots.isOfRestore &&
  story.forgetsThatAre("awaiting", "held", "blocked", "disposing").includes(forget) &&
  story.now - forget.filedAt > 35 * DAY;

export const isLate = ({ now }: Story, { answeredAt = now, filedAt }: Access): boolean =>
  answeredAt - filedAt > 35 * DAY;

/** Once all is quiet, each Forget has a reason for where it stands. */
export function checkAtRest(story: Story, { isAfterSweep = false } = {}): void {
  const { model } = story;
  for (const forget of model.forgets) {
    const { id, endedAs, passes } = forget;
    const status = story.statusOf(forget);
    const hasReason = {
      awaiting: true,
      complete: passes.at(-1)?.counts.held === 0,
      held: passes.at(-1)?.counts.held > 0,
      blocked: model.isDamaged,
      disposing: model.isDamaged || model.destinations.some(({ receiver }) => receiver.isBehind),
      rejected: endedAs === "rejected",
      // A change of settings withdraws the sweep's requests.
      cancelled: endedAs === "cancelled" || forget.roots.dueDocuments,
    };
    check(hasReason[status], "Never stuck", `${id} is ${status} for no reason`);
    // The sweep's request learns only from the next sweep that a document which it spared has gone.
    if (status !== "held" || model.isDamaged || (forget.roots.dueDocuments && !isAfterSweep)) continue;
    // What is lost may yet come back, so its hold goes on keeping what it depends on.
    const facts = model.facts.filter(
      ({ state, name }) => state === "live" || (state === "missing" && !name.endsWith("/certificate")),
    );
    const { seeds, reach, removed } = nextEffect(model, forget, { facts });
    const freed = heldBackBy(passes.at(-1).effect).find(
      (fact) => removed.has(fact) && fact.state === "live" && (isRevision(fact) || seeds.has(fact)),
    );
    check(!freed, "Never stuck", `${id} stays held, and nothing keeps ${freed && describe(freed)}`);
    check(
      reach.size > 0 || passes.at(-1).effect.heldOutside?.length,
      "Never stuck",
      `${id} stays held, and has nothing left`,
    );
  }
}

/** The register lists every Forget but the deletion passes, with what has become of each person, and every access request. */
export async function checkRegister(story: Story): Promise<void> {
  let page = await story.client.call("listRegister", { store: STORE });
  const items = [...page.items];
  while (page.next) {
    page = await story.client.call("listRegister", { store: STORE, after: page.next });
    items.push(...page.items);
  }
  const forgets = story.model.forgets.filter(({ roots }) => !roots.isDeletion);
  for (const forget of forgets) {
    const { id, roots, passes } = forget;
    const status = story.statusOf(forget);
    const entry = items.find(({ request }) => request.id === id);
    check(entry, "Nothing lost", `${id} was ${status}, and the register has lost it`);
    const outcomes = (roots.people ?? []).map((_, index) =>
      passes.length === 0 ? {} : outcomeOf(passes.map(({ people }) => people[index])),
    );
    const said = { status: entry.request.status, people: entry.people.map(({ handle: _, ...outcome }) => outcome) };
    checkSays(`the entry of ${id}`, said, { status, people: outcomes });
    checkSays(`the entry of ${id}`, entry, { follows: forget.follows?.id });
    const ticket = forget.isTicketKept ? forget.ticket : undefined;
    if (entry.endedAt || ticket) checkSays(`the entry of ${id}`, entry, { ticket });
    if (forget.endedAs) checkSays(`the entry of ${id}`, entry.request, { endReason: forget.endReason });
    if (!entry.endedAt) checkSays(`the entry of ${id}`, entry, { overdue: isOverdue(story, forget) });
  }
  for (const access of story.model.accesses) {
    const { id, answer, people } = access;
    const entry = items.find(({ request }) => request.id === id);
    check(entry, "Nothing lost", `the register has lost the access request ${id}`);
    const isErased =
      people.length > 0 && people.flatMap((one) => one.merged ?? one).every(({ state }) => state === "forgotten");
    checkSays(
      `the entry of ${id}`,
      { ...entry, ...entry.answer, status: entry.request.status },
      {
        ...answer,
        status: answer ? "complete" : "open",
        overdue: isLate(story, access),
        askerKnown: people.length > 0,
        askerErased: (!answer && isErased) || undefined,
      },
    );
  }
  const known = forgets.length + story.model.accesses.length;
  check(items.length === known, "Honest", "the register has a request that nobody made");
}
