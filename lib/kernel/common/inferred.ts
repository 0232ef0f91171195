import type { z } from "zod";

/** Read-only at every depth. A stream of bytes stays as it is. */
export type Frozen<T> =
  T extends AsyncIterable<Uint8Array> ? T : T extends object ? { readonly [K in keyof T]: Frozen<T[K]> } : T;

/**
 * The type that a schema describes. A folder keeps its schemas in `schemas.ts`, and code that only needs their types
 * uses `import type`. That keeps zod out of the console, the URL client and the start of the CLI.
 */
export type Inferred<Schema extends z.ZodType> = Frozen<z.infer<Schema>>;
