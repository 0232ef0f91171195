// The registry. Whatever these files export is an operation, named by its export.

export * from "./access-requests.ts";
export * from "./archive.ts";
export * from "./backups.ts";
export * from "./documents.ts";
export * from "./exporting.ts";
export * from "./forgetting.ts";
export * from "./gate.ts";
export * from "./health.ts";
export * from "./holds.ts";
export * from "./importing.ts";
export * from "./lineage.ts";
export * from "./messages.ts";
export * from "./outside.ts";
export * from "./people.ts";
export * from "./reading.ts";
export * from "./receipts.ts";
export * from "./register.ts";
export * from "./releases.ts";
export * from "./requests.ts";
export * from "./retention.ts";
export * from "./saving.ts";
export * from "./stores.ts";
export * from "./streams.ts";
export * from "./system.ts";
export * from "./upcoming.ts";
export * from "./verification.ts";
