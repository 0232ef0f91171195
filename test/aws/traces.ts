import { DynamoDBClient, ListTablesCommand, paginateScan } from "@aws-sdk/client-dynamodb";
import { GetObjectCommand, ListObjectVersionsCommand, S3Client } from "@aws-sdk/client-s3";
import { ListExecutionsCommand, paginateGetExecutionHistory, SFNClient } from "@aws-sdk/client-sfn";
import { expect } from "vitest";
import { isNamed } from "../../lib/adapters/aws/service-errors.ts";

export async function historyOf({ config }, executionArn) {
  const events = [];
  for await (const page of paginateGetExecutionHistory({ client: new SFNClient(config) }, { executionArn })) {
    events.push(...page.events);
  }
  return events;
}

/** All that the deployment has kept or said, as `[where, text]`. */
export async function* traces(deployment) {
  const { config, nameOf, stateMachineArn, runtime, endpoint } = deployment;
  const s3 = new S3Client({ ...config, forcePathStyle: true });
  for (const bucket of ["Content", "Backups", "Witness"]) {
    const Bucket = nameOf("AWS::S3::Bucket", bucket);
    const { Versions = [], IsTruncated } = await s3.send(new ListObjectVersionsCommand({ Bucket }));
    expect(IsTruncated).toBe(false);
    for (const { Key, VersionId } of Versions) {
      const object = await s3.send(new GetObjectCommand({ Bucket, Key, VersionId })).catch((error) => {
        // Another store's disposal can come between the listing and the read.
        if (!isNamed(error, "NoSuchVersion", "NoSuchKey")) throw error;
      });
      if (object) yield [bucket, Key + (await object.Body.transformToString("latin1"))];
    }
  }
  const client = new DynamoDBClient(config);
  for (const TableName of (await client.send(new ListTablesCommand())).TableNames) {
    for await (const { Items } of paginateScan({ client }, { TableName })) yield ["Tables", JSON.stringify(Items)];
  }
  const { executions } = await new SFNClient(config).send(new ListExecutionsCommand({ stateMachineArn }));
  for (const { executionArn } of executions) {
    yield ["Histories", executionArn + JSON.stringify(await historyOf(deployment, executionArn))];
  }
  yield ["Logs", runtime.output];
  yield ["X-Ray", runtime.segments];
  for (const { service, body, url } of endpoint.calls) {
    yield service === "events" ? ["Events", body.toString()] : ["CloudTrail", url.href];
  }
}

/** The places that hold this text. */
export async function placesOf(deployment, text) {
  const places = new Set();
  for await (const [where, trace] of traces(deployment)) if (trace.includes(text)) places.add(where);
  return [...places];
}
