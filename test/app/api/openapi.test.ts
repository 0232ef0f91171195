import { compileErrors, validate } from "@readme/openapi-parser";
import { describe, expect, it } from "vitest";
import { openApiDocument } from "../../../lib/app/api/openapi.ts";
import { NAMED_SCHEMAS } from "../../../lib/app/api/schema-names.ts";

const text = JSON.stringify(openApiDocument());
const { paths, webhooks, components } = JSON.parse(text);

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const jsonOf = (message) => message.content["application/json"].schema;
const fieldsOf = (path: string) => jsonOf(paths[`/v1/stores/{store}${path}`].post.requestBody).properties;

async function faultsOf(document) {
  const result = await validate(document, { resolve: { external: false } });
  return result.valid && result.warnings.length === 0 ? "" : compileErrors(result);
}

describe("the OpenAPI document", () => {
  it("is valid OpenAPI 3.1", async () => {
    expect(await faultsOf(JSON.parse(text))).toBe("");
  });

  it("would not pass the validator with a reference to nothing", async () => {
    expect(await faultsOf(JSON.parse(text.replace("schemas/Counts", "schemas/Nothing")))).toContain("Nothing");
  });

  it("marks no field as one that a client cannot send", () => {
    expect(text).not.toContain('"readOnly"');
    for (const field of [
      fieldsOf("/artifacts/save").items.items.properties.about,
      fieldsOf("/people/aliases").aliases,
      components.schemas.RootsInput.properties.subjects,
    ]) {
      expect(field).toMatchObject({ type: "array" });
    }
  });

  it("refers to shared schemas by name, with a field's own description beside the reference", () => {
    const forget = paths["/v1/stores/{store}/forget"].post;

    expect(jsonOf(forget.requestBody).properties.roots).toEqual(ref("RootsInput"));
    expect(jsonOf(forget.responses[200])).toEqual(ref("Request"));
    expect(components.schemas.Preview.properties.counts).toEqual(ref("Counts"));
    expect(components.schemas.PersonalPart.properties.reference).toEqual({
      ...ref("Reference"),
      description: "A copy that depends on this goes with the redaction",
    });
  });

  it("uses every schema that has a name", () => {
    const unused = Object.keys(NAMED_SCHEMAS).filter((name) => !new RegExp(`schemas/${name}(Input)?"`).test(text));

    expect(unused).toEqual([]);
  });

  it("describes the purge call", () => {
    const { parameters, requestBody, responses } = webhooks.purge.post;

    expect(parameters.map(({ name }) => name)).toEqual(["webhook-id", "webhook-timestamp", "webhook-signature"]);
    expect(jsonOf(requestBody)).toEqual(ref("PurgeEvent"));
    expect(components.schemas.Purge.required).toEqual([
      "format",
      "store",
      "generation",
      "at",
      "mark",
      "page",
      "pages",
      "keys",
      "people",
    ]);
    expect(responses).toHaveProperty("2XX");
  });
});
