// Each file exports only functions `(program, session) => void`. All of them load for `--help`, so they import
// anything heavy inside an action.
export * from "./access-requests.ts";
export * from "./artifacts.ts";
export * from "./backups.ts";
export * from "./demo.ts";
export * from "./documents.ts";
export * from "./everyday.ts";
export * from "./find.ts";
export * from "./forget.ts";
export * from "./gate.ts";
export * from "./health.ts";
export * from "./holds.ts";
export * from "./outside.ts";
export * from "./people.ts";
export * from "./receipts.ts";
export * from "./register.ts";
export * from "./releases.ts";
export * from "./requests.ts";
export * from "./restore-jobs.ts";
export * from "./retention.ts";
export * from "./serve.ts";
export * from "./stores.ts";
export * from "./streams.ts";
export * from "./sweep.ts";
export * from "./transfer.ts";
export * from "./verify.ts";
