// What is due, as docs/retention.md tells it. A story waits in steps of 20 days, so no deadline is ever close.
import { cascade, closure } from "../../items.ts";
import { effectOf } from "./effects.ts";
import type { Fact } from "./facts.ts";
import type { Model } from "./model.ts";

export const DAY = 86_400_000;
export const CHATS = "chat/";

export interface Due {
  /** An artifact, or the first piece of a document's personal part. */
  readonly root: Fact;
  readonly standing: "free" | "approval" | "skipped";
}

function dueAt(model: Model, { role, name, save, document }: Fact): number {
  const { chats = Infinity, documents = Infinity, closesAt = Infinity } = model.retention;
  if (role !== "personal") return name.startsWith(CHATS) ? save.savedAt + chats : Infinity;
  const isFinished = model.live((fact) => fact.name.endsWith(`${document.id}/certificate`)).length > 0;
  const closing = Math.max(closesAt, document.finishedAt + 30 * DAY);
  return isFinished ? Math.min(document.finishedAt + documents, closing) : Infinity;
}

export function dueNow(model: Model, now: number): Due[] {
  const openings = model.documents.map((document) => model.opening(document)).filter(({ state }) => state === "live");
  const due = [...model.live(({ role }) => role === "data"), ...openings].filter((fact) => dueAt(model, fact) <= now);
  const needed = closure(openings.filter((opening) => !due.includes(opening)));
  const { removed } = effectOf(model, { names: (fact) => due.includes(fact) });
  return due.map((root) => {
    if (!removed.has(root) || needed.has(root)) return { root, standing: "skipped" };
    const takesStream = [...cascade(model.live(), [root])].some(({ kind }) => kind === "decision");
    return { root, standing: takesStream ? "approval" : "free" };
  });
}
