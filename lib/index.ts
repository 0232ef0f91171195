// `forgetgate`: all of `forgetgate/client`, with a `connect` that also opens folders.
export { type ConnectOptions, connect } from "./client/connect.ts";
export * from "./client-entry.ts";
