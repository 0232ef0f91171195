import { purgeEvent } from "../../features/outside/schemas.ts";
import { VERSION } from "../../kernel/common/version.ts";
import type { Operation } from "./definition/operation.ts";
import { API_PREFIX, pathParameters } from "./definition/paths.ts";
import { PROBLEM_MEDIA_TYPE } from "./definition/problem.ts";
import { problem } from "./definition/schemas.ts";
import { OPERATIONS } from "./registry.ts";
import { isSlow, retryRuleOf } from "./retry-rules.ts";
import { SchemaComponents } from "./schema-components.ts";
import { byteStream } from "./schemas/common.ts";

const RAW = { "application/octet-stream": {} };

function describeInput(schemas: SchemaComponents, { input, method, path }: Operation): object {
  const { properties = {}, required = [], ...rest } = schemas.convert(input, "input");
  const inPath = pathParameters(path);
  const others = Object.entries(properties).filter(([name]) => !inPath.includes(name));
  const parameters = inPath.map((name) => ({ name, in: "path", required: true, schema: properties[name] }));
  if (method === "GET") {
    const query = others.map(([name, schema]) => ({ name, in: "query", required: required.includes(name), schema }));
    return { parameters: [...parameters, ...query] };
  }
  const needed = required.filter((name) => !inPath.includes(name));
  const schema = { ...rest, properties: Object.fromEntries(others), required: needed };
  if (method === "PUT") {
    const description = "One line of JSON that matches `x-first-line`, a line feed, and then the raw bytes.";
    return { parameters, requestBody: { required: true, description, content: RAW, "x-first-line": schema } };
  }
  const key = { name: "Idempotency-Key", in: "header", schema: { type: "string", maxLength: 255 } };
  const requestBody = { required: needed.length > 0, content: { "application/json": { schema } } };
  return { parameters: [...parameters, key], requestBody };
}

function describe(schemas: SchemaComponents, operationId: string, operation: Operation): object {
  const { summary, access, output } = operation;
  const content = output === byteStream ? RAW : { "application/json": { schema: schemas.convert(output, "output") } };
  return {
    operationId,
    summary,
    security: access === "public" ? [] : [{ bearer: [] }],
    "x-access": access,
    "x-retry": retryRuleOf(operationId),
    ...(isSlow(operationId) && { "x-slow": true }),
    ...describeInput(schemas, operation),
    responses: { 200: { description: "Done", content }, default: { $ref: "#/components/responses/Problem" } },
  };
}

const SIGNED_HEADERS = {
  "webhook-id": "The same each time that this page is sent",
  "webhook-timestamp": "Seconds since the epoch. Refuse a call that is more than five minutes off.",
  "webhook-signature": "`v1,` and then, in base64, the HMAC-SHA256 of `ID.TIMESTAMP.BODY`",
};

function describePurge(schemas: SchemaComponents): object {
  return {
    operationId: "purge",
    summary: "Tells a destination which artifacts a Forget removed, a page at a time",
    description:
      "Forgetgate calls the URL that was given to addDestination. The call is signed as Standard Webhooks specifies, " +
      "with the secret that addDestination gave. A page can arrive more than once.",
    security: [],
    parameters: Object.entries(SIGNED_HEADERS).map(([name, description]) => ({
      name,
      in: "header",
      required: true,
      description,
      schema: { type: "string" },
    })),
    requestBody: { required: true, content: { "application/json": { schema: schemas.convert(purgeEvent, "output") } } },
    responses: {
      "2XX": { description: "The destination has dropped these keys for good" },
      default: { description: "Not acknowledged. The request waits, and the page is sent again." },
    },
  };
}

export function openApiDocument(): object {
  const schemas = new SchemaComponents();
  const paths: Record<string, object> = {};
  for (const [name, operation] of OPERATIONS) {
    const path = API_PREFIX + operation.path;
    paths[path] = { ...paths[path], [operation.method.toLowerCase()]: describe(schemas, name, operation) };
  }
  const content = { [PROBLEM_MEDIA_TYPE]: { schema: schemas.convert(problem, "output") } };
  const webhooks = { purge: { post: describePurge(schemas) } };
  return {
    openapi: "3.1.0",
    info: { title: "Forgetgate", version: VERSION },
    paths,
    webhooks,
    components: {
      schemas: schemas.named,
      securitySchemes: { bearer: { type: "http", scheme: "bearer", bearerFormat: "JWT" } },
      responses: { Problem: { description: "An error, as RFC 9457 problem details", content } },
    },
  };
}
