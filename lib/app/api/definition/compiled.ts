import { z } from "zod";

/** Compiling a schema takes as long as some dozens of its uses, which a short command never makes. */
const USES_BEFORE_COMPILING = 32;

const known = new WeakMap<z.ZodType, { uses: number; schema: z.ZodType }>();

/** The same schema, which parses several times as fast once it has been used often. Its errors stay the same. */
export function compiledOnceBusy<Schema extends z.ZodType>(schema: Schema): Schema {
  const state = known.get(schema) ?? { uses: 0, schema };
  if (state.uses === 0) known.set(schema, state);
  if (++state.uses === USES_BEFORE_COMPILING) state.schema = z.compile(schema);
  return state.schema as Schema;
}
