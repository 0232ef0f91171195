import {
  type AttributeValue,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  type PutItemInput,
  QueryCommand,
  type QueryInput,
} from "@aws-sdk/client-dynamodb";
import { failed } from "../../kernel/errors/errors.ts";
import type { Table, TableItem, TableQuery, WriteCondition } from "../../kernel/ports/table.ts";
import { isNamed } from "./service-errors.ts";

type DynamoItem = Record<string, AttributeValue>;

/** Rows are three strings: `pk`, `sk` and `value`. */
export class DynamoTable implements Table {
  readonly client: DynamoDBClient;
  readonly name: string;

  constructor(client: DynamoDBClient, name: string) {
    this.client = client;
    this.name = name;
  }

  async get(partition: string, key: string): Promise<string | undefined> {
    const { Item } = await this.client.send(
      new GetItemCommand({ TableName: this.name, Key: rowKey(partition, key), ConsistentRead: true }),
    );
    return Item && this.toItem(Item).value;
  }

  async put({ partition, key, value }: TableItem, condition?: WriteCondition): Promise<boolean> {
    const Item = { ...rowKey(partition, key), value: { S: value } };
    try {
      await this.client.send(new PutItemCommand({ TableName: this.name, Item, ...writeCondition(condition) }));
      return true;
    } catch (error) {
      if (isNamed(error, "ConditionalCheckFailedException")) return false;
      throw error;
    }
  }

  async query(partition: string, { from, to, descending, limit }: TableQuery = {}): Promise<TableItem[]> {
    // DynamoDB rejects a request that can match nothing. No key is empty.
    if (limit === 0 || to === "" || (from && to && from > to)) return [];
    const items: TableItem[] = [];
    let cursor: DynamoItem | undefined;
    do {
      const page = await this.client.send(
        new QueryCommand({
          TableName: this.name,
          ...keyCondition(partition, from, to),
          ConsistentRead: true,
          ScanIndexForward: !descending,
          Limit: limit && limit - items.length,
          ExclusiveStartKey: cursor,
        }),
      );
      if (!page.Items) throw failed("bad_listing", `DynamoDB answered a query of ${this.name} without its rows.`);
      for (const row of page.Items) items.push(this.toItem(row));
      cursor = page.LastEvaluatedKey;
    } while (cursor && items.length !== limit);
    return items;
  }

  async delete(partition: string, key: string): Promise<void> {
    await this.client.send(new DeleteItemCommand({ TableName: this.name, Key: rowKey(partition, key) }));
  }

  private toItem({ pk, sk, value }: DynamoItem): TableItem {
    if (pk?.S === undefined || sk?.S === undefined || value?.S === undefined) {
      throw failed("bad_row", `The table ${this.name} holds a row that Forgetgate did not write.`);
    }
    return { partition: pk.S, key: sk.S, value: value.S };
  }
}

function rowKey(partition: string, key: string): DynamoItem {
  return { pk: { S: partition }, sk: { S: key } };
}

function writeCondition(condition: WriteCondition | undefined): Partial<PutItemInput> {
  if (condition === undefined) return {};
  if (condition === "absent") return { ConditionExpression: "attribute_not_exists(pk)" };
  return {
    ConditionExpression: "#value = :expected",
    ExpressionAttributeNames: { "#value": "value" },
    ExpressionAttributeValues: { ":expected": { S: condition.value } },
  };
}

function keyCondition(partition: string, from: string | undefined, to: string | undefined): Partial<QueryInput> {
  const terms = ["pk = :pk"];
  if (from && to) terms.push("sk BETWEEN :from AND :to");
  else if (from) terms.push("sk >= :from");
  else if (to) terms.push("sk <= :to");
  return {
    KeyConditionExpression: terms.join(" AND "),
    ExpressionAttributeValues: {
      ":pk": { S: partition },
      ...(from && { ":from": { S: from } }),
      ...(to && { ":to": { S: to } }),
    },
  };
}
