// The methods of a client. Each file exports only types, and functions `(call) => methods`.

export * from "./everywhere.ts";
export * from "./public-keys.ts";
export * from "./staff.ts";
export * from "./sweep.ts";
export * from "./system.ts";
export * from "./verification.ts";
