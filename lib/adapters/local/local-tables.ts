/// <reference path="./untyped-modules.d.ts" />
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import deleteItem from "dynalite/actions/deleteItem.js";
import getItem from "dynalite/actions/getItem.js";
import putItem from "dynalite/actions/putItem.js";
import query from "dynalite/actions/query.js";
import database, { type Store } from "dynalite/db/index.js";
import deleteItemRules from "dynalite/validations/deleteItem.js";
import getItemRules from "dynalite/validations/getItem.js";
import validations from "dynalite/validations/index.js";
import putItemRules from "dynalite/validations/putItem.js";
import queryRules from "dynalite/validations/query.js";
import { type ForgetgateError, failed, refused } from "../../kernel/errors/errors.ts";
import { clientConfig } from "../aws/clients.ts";
import { DynamoTable, TABLE_SCHEMA } from "../aws/dynamo-table.ts";
import { ISOLATED_CLIENT } from "./isolated-client.ts";

export interface LocalTables {
  readonly journal: DynamoTable;
  readonly work: DynamoTable;
  close(): Promise<void>;
}

interface SdkRequest {
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Uint8Array;
}

interface SdkResponse {
  readonly statusCode: number;
  readonly headers: Record<string, string>;
  readonly body: Uint8Array;
}

/** How dynalite reports what DynamoDB would answer with an error status. */
interface ApiError {
  readonly statusCode?: number;
  readonly body?: unknown;
}

const OPERATIONS = new Map([
  ["DynamoDB_20120810.GetItem", { run: promisify(getItem), rules: getItemRules }],
  ["DynamoDB_20120810.PutItem", { run: promisify(putItem), rules: putItemRules }],
  ["DynamoDB_20120810.DeleteItem", { run: promisify(deleteItem), rules: deleteItemRules }],
  ["DynamoDB_20120810.Query", { run: promisify(query), rules: queryRules }],
]);

/**
 * The DynamoDB SDK on dynalite's engine. Requests are handed over inside the process, because dynalite's HTTP server
 * turns a full disk or a damaged file into an uncaught exception, and a socket's path has a short limit.
 */
export async function openLocalTables(folder: string): Promise<LocalTables> {
  const store = database.create({ path: folder });
  // dynalite's own stream never closes its iterator, so each query would hold memory and old files until the end.
  store.db.createValueStream = (range) => Readable.from(store.db.values(range));
  const closeStore = (): Promise<void> => store.db.close();
  try {
    await store.db.open();
    const tables = new Map(await Promise.all(["journal", "work"].map((name) => describe(store, name))));
    // They never change, and reading one from the disk would lengthen every request by a trip to the thread pool.
    const { getTable } = store;
    store.getTable = (name, done) => (tables.has(name) ? done(null, tables.get(name)) : getTable(name, done));
  } catch (error) {
    await closeStore();
    throw tablesFault(folder, error);
  }
  const client = new DynamoDBClient({
    ...clientConfig("DYNAMODB"),
    ...ISOLATED_CLIENT,
    endpoint: "http://localhost",
    region: "local",
    credentials: { accessKeyId: "local", secretAccessKey: "local" },
    accountIdEndpointMode: "disabled",
    endpointDiscoveryEnabled: false,
    // Nothing checks a signature here.
    signer: { sign: async (request) => request },
    requestHandler: { handle: async (request: SdkRequest) => ({ response: await answer(store, folder, request) }) },
  });
  return { journal: new DynamoTable(client, "journal"), work: new DynamoTable(client, "work"), close: closeStore };
}

/** Creates a table that is missing in one write: `CreateTable` takes two, and a crash between them ruins it for good. */
async function describe(store: Store, name: string): Promise<[string, unknown]> {
  try {
    return [name, await promisify(store.getTable)(name)];
  } catch (error) {
    if (!(error as ApiError).statusCode) throw error;
    const table = { TableName: name, TableStatus: "ACTIVE", ...TABLE_SCHEMA };
    await promisify(store.tableDb.put)(name, table);
    return [name, table];
  }
}

async function answer(store: Store, folder: string, { headers, body }: SdkRequest): Promise<SdkResponse> {
  const operation = OPERATIONS.get(headers["x-amz-target"] ?? "");
  if (!operation) throw new TypeError(`Local tables do not serve ${headers["x-amz-target"]}.`);
  const { types, custom } = operation.rules;
  try {
    const input = validations.checkTypes(JSON.parse(new TextDecoder().decode(body)), types);
    validations.checkValidations(input, types, custom, store);
    return respond(200, await operation.run(store, input));
  } catch (error) {
    const { statusCode, body: details } = error as ApiError;
    if (statusCode) return respond(statusCode, details);
    throw tablesFault(folder, error);
  }
}

function respond(statusCode: number, output: unknown): SdkResponse {
  const headers = { "content-type": "application/x-amz-json-1.0" };
  return { statusCode, headers, body: Buffer.from(JSON.stringify(output)) };
}

function tablesFault(folder: string, error: unknown): ForgetgateError {
  const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  const damaged = [error, cause].some((fault) => /CORRUPTION|DECODE/.test((fault as NodeJS.ErrnoException).code ?? ""));
  const rebuild = `move ${folder} away and run the command again. The journal is then rebuilt from the witness.`;
  return damaged
    ? refused("tables_damaged", `The tables in ${folder} are damaged: ${cause.message}`, {
        cause,
        next: `Put back a copy, or ${rebuild}`,
      })
    : failed("tables_unavailable", `The tables in ${folder} cannot be used: ${cause.message}`, {
        cause,
        next: `Check the disk's space and permissions. If files are lost, ${rebuild}`,
      });
}
