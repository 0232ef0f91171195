export const METRIC_NAMESPACE = "Forgetgate";
export const EVENT_SOURCE = "forgetgate";

/** Log events that are also counted. Each metric is billed, so these are only the ones that alarms watch. */
export const COUNTED_EVENTS = [
  "request_failed",
  "request_overdue",
  "journal_stale",
  "sweep_finished",
  "retention_check_failed",
  "scrub_failed",
] as const;

export type CountedEvent = (typeof COUNTED_EVENTS)[number];
