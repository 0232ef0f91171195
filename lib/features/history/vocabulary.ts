// The console uses this too, so nothing here may import Node's modules.

/** Those that a request brings about. */
export const REQUEST_EVENT_KINDS = [
  "forget",
  "sweep",
  "deletion",
  "cleanup",
  "import",
  "restore",
  "backup",
  "abandoned",
] as const;

export const EVENT_KINDS = [...REQUEST_EVENT_KINDS, "hold", "people", "retention", "settings", "created"] as const;
export type EventKind = (typeof EVENT_KINDS)[number];

export const EVENT_LABELS: Readonly<Record<EventKind, string>> = {
  forget: "Forget",
  sweep: "Retention sweep",
  deletion: "Deletion pass",
  cleanup: "Cleanup",
  import: "Import",
  restore: "Restore",
  backup: "Backup",
  abandoned: "Abandoned copy",
  hold: "Legal hold",
  people: "People",
  retention: "Retention change",
  settings: "Settings",
  created: "Created",
};
