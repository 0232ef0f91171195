import type { Context } from "./context.ts";

/** Process-local state, such as a cache, that must not leak between installations. */
export function perContext<T>(create: () => T): (ctx: Context) => T {
  const values = new WeakMap<Context, T>();
  return (ctx) => {
    const known = values.get(ctx);
    if (known !== undefined) return known;
    const value = create();
    values.set(ctx, value);
    return value;
  };
}
