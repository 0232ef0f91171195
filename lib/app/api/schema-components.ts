import { z } from "zod";
import { NAMED_SCHEMAS } from "./schema-names.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Zod's words for a value before and after it is parsed: what a caller sends, and what the server sends. */
type Side = "input" | "output";

const NAMES = new Map<z.core.$ZodType, string>(Object.entries(NAMED_SCHEMAS).map(([name, schema]) => [schema, name]));

/** Gives zod each schema's description and name. An input has a name of its own, since it can leave out defaults. */
class Metadata extends z.core.$ZodRegistry<z.core.GlobalMeta> {
  readonly #suffix: string;

  constructor(side: Side) {
    super();
    this.#suffix = side === "input" ? "Input" : "";
  }

  override get(schema: z.core.$ZodType): z.core.GlobalMeta {
    const name = NAMES.get(schema);
    return { ...z.globalRegistry.get(schema), ...(name && { id: name + this.#suffix }) };
  }
}

/** Converts schemas for one OpenAPI document, and collects the named ones that they refer to. */
export class SchemaComponents {
  readonly #named = new Map<string, JsonSchema>();

  /** For `components.schemas`. */
  get named(): Record<string, JsonSchema> {
    return Object.fromEntries([...this.#named].sort(([one], [other]) => (one < other ? -1 : 1)));
  }

  /** The schema itself, or a `$ref` if it has a name. */
  convert(schema: z.ZodType, side: Side): JsonSchema {
    // Zod writes out the outermost schema even if it has a name, so this one is put inside another.
    const converted = z.toJSONSchema(z.object({ schema }), {
      io: side,
      metadata: new Metadata(side),
      unrepresentable: "any",
      // Zod's `readonly` is about TypeScript. In OpenAPI it would mean that a client must not send the field.
      override: ({ jsonSchema }) => delete jsonSchema.readOnly,
    });
    const { properties, $defs = {} } = JSON.parse(
      JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/'),
    );
    for (const [name, definition] of Object.entries<JsonSchema>($defs)) this.#named.set(name, definition);
    return properties.schema;
  }
}
