import pMap from "p-map";
import { hasEnded, type Request } from "../../forget/requests/request.ts";
import { openRequests, updateRequest } from "../../forget/requests/request-table.ts";
import { DAY, HOUR } from "../../kernel/common/time.ts";
import { conflict, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { dueAt } from "./deadline.ts";
import { DUE_SOON_DAYS } from "./vocabulary.ts";
import { dateIn, zoneNamed } from "./zones.ts";

/** A caller may give today's date as its start in UTC, which the furthest time zone reaches this much sooner. */
const FURTHEST_ZONE_MILLISECONDS = 14 * HOUR;

/** Open past its due date, or ended after it. */
export function isOverdue(request: Request, now: number): boolean {
  const due = request.register && dueAt(request.register);
  return due !== undefined && (hasEnded(request) ? request.updatedAt : now) > due;
}

export function isDueSoon(request: Request, now: number): boolean {
  return !hasEnded(request) && !isOverdue(request, now) && isOverdue(request, now + DUE_SOON_DAYS * DAY);
}

/** Logs each open request that is past its due date, once a day. */
export async function warnOfOverdue(ctx: Context): Promise<void> {
  const now = ctx.clock.now();
  const needsWarning = (request: Request): boolean =>
    isOverdue(request, now) && now - (request.register?.warnedAt ?? 0) >= DAY;
  const warn = async ({ id, store, status }: Request): Promise<void> => {
    ctx.log("request_overdue", { store, request: id, status });
    await updateRequest(ctx, id, ({ register, updatedAt }) =>
      register ? { register: { ...register, warnedAt: now }, updatedAt } : undefined,
    );
  };
  await pMap((await openRequests(ctx)).filter(needsWarning), warn, { concurrency: 8 });
}

/**
 * Takes the one extension that the regime allows. Repeating it changes nothing. Both regimes need the person to be
 * told within the first period, so a late extension cannot hide that a request was overdue.
 */
export function extendDeadline(
  ctx: Context,
  id: string,
  by: string,
  notifiedAt?: number,
  noticeZone?: string,
): Promise<Request> {
  return updateRequest(ctx, id, (request) => {
    const { register, status } = request;
    if (!register || register.regime === "none") throw conflict("no_deadline", `Request ${id} has no due date.`);
    if (register.extension) return undefined;
    if (hasEnded(request)) throw conflict("wrong_status", `Request ${id} is ${status}, so it cannot be extended.`);
    const at = ctx.clock.now();
    if (
      notifiedAt !== undefined &&
      !(notifiedAt >= register.receivedAt - DAY && notifiedAt <= at + FURTHEST_ZONE_MILLISECONDS)
    ) {
      throw invalid("invalid_date", "The date of the notice must lie between the date of receipt and today.");
    }
    const timeZone = noticeZone && zoneNamed(noticeZone);
    const isLate =
      notifiedAt === undefined
        ? isOverdue(request, at)
        : dateIn(notifiedAt, timeZone ?? register.timeZone) > dateIn(dueAt(register) ?? at, register.timeZone);
    if (isLate) {
      throw conflict("extension_too_late", `Request ${id} can only be extended by a notice given before it was due.`, {
        next: `If the person was told in time: forgetgate register extend ${id} --notified DATE`,
      });
    }
    return { register: { ...register, extension: { by, at, notifiedAt, timeZone } } };
  });
}
