import type { Context } from "./context.ts";

/** Process-local state, such as a cache, that must not leak between installations. */
export function perContext<T>(create: () => T): (ctx: Context) => T {
  const values = new WeakMap<Context, T>();
  return (ctx) => {
    const value = values.get(ctx) ?? create();
    values.set(ctx, value);
    return value;
  };
}
