import { reconcileRequests } from "../../forget/requests/reconcile.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import { HOUR } from "../../kernel/common/time.ts";
import { isCode } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { awaitingRemoval } from "../../storage/journal/deletes.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { openTasks } from "../outside/outstanding.ts";
import { isOverdue } from "../register/overdue.ts";
import type { ExaminedBackup } from "./backup-condition.ts";
import { hasRetiredBackups } from "./dead-copies.ts";
import type { Finding } from "./finding.ts";

function* backupFindings(ctx: Context, head: JournalEntry, backups: readonly ExaminedBackup[]): Generator<Finding> {
  const { store, backupEveryHours: everyHours } = head;
  const next = `forgetgate backup ${store}`;
  for (const { id, condition } of backups) {
    if (condition === "damaged") {
      const message = `Managed backup ${id} is damaged. A new backup takes its place.`;
      yield { severity: "damaged", code: "backup_lost", message, next, backup: id };
    } else if (condition === "partly-checked") {
      const message = `Managed backup ${id} is too large for a quick look. Its catalog and large payloads were not checked.`;
      const next = `forgetgate check ${store} --backup ${id}`;
      yield { severity: "notice", code: "partly_checked", message, next, backup: id };
    }
  }
  if (hasRetiredBackups(head)) {
    const message =
      "A managed backup from before a Forget or a deletion pass is still stored. It goes once a newer one is made.";
    yield { severity: "notice", code: "backup_retired", message, next };
  }
  const newest = head.backups.at(-1);
  if (everyHours !== undefined && ctx.clock.now() - (newest?.at ?? 0) > 2 * everyHours * HOUR) {
    // With no backup yet, the schedule may have been set a moment ago.
    const severity = newest ? "overdue" : "notice";
    yield { severity, code: "backup_overdue", message: "The scheduled backup has not been made.", next };
  }
}

async function requestFindings(ctx: Context, store: string): Promise<Finding[]> {
  await reconcileRequests(ctx, store);
  const findings: Finding[] = [];
  for (const request of await openRequests(ctx, store)) {
    const { id, blocker, status } = request;
    const next = `forgetgate request ${id}`;
    if (isOverdue(request, ctx.clock.now())) {
      const message = `Request ${id} is past its due date, and is still ${status}.`;
      findings.push({ severity: "overdue", code: "request_overdue", message, next, request: id });
    }
    if (blocker && status !== "held") {
      const message = `Request ${id} cannot go on for now: ${blocker.code}.`;
      const severity = isCode(blocker.code, "damaged") ? "damaged" : "notice";
      findings.push({ severity, code: "request_blocked", message, next, request: id });
    }
  }
  return findings;
}

async function deletionFindings(ctx: Context, head: JournalEntry): Promise<Finding[]> {
  const { size } = await awaitingRemoval(ctx, head);
  if (size === 0) return [];
  const message = `Deleted records whose bytes are still stored: ${size}. They wait for a deletion pass, or a hold or newer data needs them.`;
  return [{ severity: "notice", code: "deleted_stored", message, next: `forgetgate cleanup ${head.store}` }];
}

async function taskFindings(ctx: Context, store: string): Promise<Finding[]> {
  const { length } = await openTasks(ctx, store);
  if (length === 0) return [];
  const message = `Tasks to erase by hand that nobody has marked done: ${length}. The data may still be in those systems.`;
  return [{ severity: "notice", code: "tasks_open", message, next: `forgetgate copies ${store}` }];
}

/** What needs attention among a store's managed backups, deleted items, open requests and the tasks that requests left. */
export async function backupAndRequestFindings(
  ctx: Context,
  head: JournalEntry,
  backups: readonly ExaminedBackup[],
): Promise<Finding[]> {
  return [
    ...backupFindings(ctx, head, backups),
    ...(await deletionFindings(ctx, head)),
    ...(await requestFindings(ctx, head.store)),
    ...(await taskFindings(ctx, head.store)),
  ];
}
