// The console uses this too, so nothing here may import Node's modules.

import { count } from "../../kernel/common/count.ts";

/** Most urgent first. */
export const NEED_KINDS = [
  "denied",
  "lost",
  "overdue",
  "blocked",
  "damaged",
  "tasks",
  "waiting",
  "closing",
  "held",
  "known-losses",
  "closed",
] as const;
export type NeedKind = (typeof NEED_KINDS)[number];

const requests =
  (state: string) =>
  (total: number): string =>
    `${count(total, "request")} ${state}`;

const NEEDS_IN_WORDS: Record<NeedKind, (total: number) => string> = {
  denied: () => "Access denied",
  lost: () => "Content lost",
  overdue: requests("overdue"),
  blocked: requests("blocked"),
  damaged: () => "Backup or index damaged",
  tasks: (total) => `${count(total, "task")} to erase by hand`,
  waiting: requests("waiting"),
  closing: () => "Account closing",
  held: requests("on hold"),
  "known-losses": () => "Known losses",
  closed: () => "Account closed",
};

export function needInWords(need: { readonly kind: NeedKind; readonly count?: number | undefined }): string {
  return NEEDS_IN_WORDS[need.kind](need.count ?? 1);
}
