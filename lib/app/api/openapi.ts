import { z } from "zod";
import { VERSION } from "../../kernel/common/version.ts";
import type { Operation } from "./definition/operation.ts";
import { API_PREFIX, pathParameters } from "./definition/paths.ts";
import { PROBLEM_MEDIA_TYPE } from "./definition/problem.ts";
import { problem } from "./definition/schemas.ts";
import { OPERATIONS } from "./registry.ts";
import { byteStream } from "./schemas/common.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const RAW = { "application/octet-stream": {} };

function jsonSchema(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return rest;
}

function describeInput({ input, method, path }: Operation): object {
  const { properties = {}, required = [], ...rest } = jsonSchema(input, "input");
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

function describe(operationId: string, operation: Operation): object {
  const { summary, access, output } = operation;
  const content = output === byteStream ? RAW : { "application/json": { schema: jsonSchema(output, "output") } };
  return {
    operationId,
    summary,
    security: access === "public" ? [] : [{ bearer: [] }],
    "x-access": access,
    ...describeInput(operation),
    responses: { 200: { description: "Done", content }, default: { $ref: "#/components/responses/Problem" } },
  };
}

export function openApiDocument(): object {
  const paths: Record<string, object> = {};
  for (const [name, operation] of OPERATIONS) {
    const path = API_PREFIX + operation.path;
    paths[path] = { ...paths[path], [operation.method.toLowerCase()]: describe(name, operation) };
  }
  const content = { [PROBLEM_MEDIA_TYPE]: { schema: jsonSchema(problem, "output") } };
  return {
    openapi: "3.1.0",
    info: { title: "Forgetgate", version: VERSION },
    paths,
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer", bearerFormat: "JWT" } },
      responses: { Problem: { description: "An error, as RFC 9457 problem details", content } },
    },
  };
}
