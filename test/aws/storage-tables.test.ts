import { randomUUID } from "node:crypto";
import { CreateTableCommand, DynamoDBClient, PutItemCommand } from "@aws-sdk/client-dynamodb";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { clientConfig } from "../../lib/adapters/aws/clients.ts";
import { DynamoTable } from "../../lib/adapters/aws/dynamo-table.ts";
import { type Emulator, startMoto } from "../../scripts/emulators.ts";
import { tableContract } from "../adapters/ports/table-contract.ts";

let moto: Emulator;
let client: DynamoDBClient;
beforeAll(async () => {
  moto = await startMoto();
  const { env, endpoint, region, credentials } = moto;
  client = new DynamoDBClient({ ...clientConfig("DYNAMODB", { env }), endpoint, region, credentials });
});
afterAll(() => moto.stop());

async function createTable() {
  const TableName = randomUUID();
  await client.send(
    new CreateTableCommand({
      TableName,
      BillingMode: "PAY_PER_REQUEST",
      KeySchema: [
        { AttributeName: "pk", KeyType: "HASH" },
        { AttributeName: "sk", KeyType: "RANGE" },
      ],
      AttributeDefinitions: ["pk", "sk"].map((AttributeName) => ({ AttributeName, AttributeType: "S" })),
    }),
  );
  return new DynamoTable(client, TableName);
}

describe("DynamoTable on moto", () => {
  tableContract(createTable);

  it("throws for a missing table instead of reading it as empty", async () => {
    const table = new DynamoTable(client, "absent");
    const missing = { name: "ResourceNotFoundException" };
    await expect(table.get("p", "k")).rejects.toMatchObject(missing);
    await expect(table.query("p")).rejects.toMatchObject(missing);
    await expect(table.put({ partition: "p", key: "k", value: "1" }, "absent")).rejects.toMatchObject(missing);
  });

  it("throws for a row that has no value", async () => {
    const table = await createTable();
    await client.send(new PutItemCommand({ TableName: table.name, Item: { pk: { S: "p" }, sk: { S: "k" } } }));
    await expect(table.get("p", "k")).rejects.toMatchObject({ code: "bad_row" });
  });
});
