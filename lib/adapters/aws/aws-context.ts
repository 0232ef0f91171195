import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import { SFNClient } from "@aws-sdk/client-sfn";
import { HOOKS } from "../../app/hooks.ts";
import { type Context, DEFAULT_TUNING, type Log } from "../../kernel/ports/context.ts";
import { systemClock, systemRandom } from "../../kernel/ports/system.ts";
import { AWS_HOSTING } from "./aws-hosting.ts";
import { awsKeys } from "./aws-keys.ts";
import { clientConfig, s3ClientConfig } from "./clients.ts";
import { DynamoTable } from "./dynamo-table.ts";
import type { LambdaEnvironment } from "./lambda-environment.ts";
import { S3ObjectStore } from "./s3-object-store.ts";
import { SfnWorkflow } from "./sfn-workflow.ts";
import { SqsQueues } from "./sqs-queues.ts";

export function awsContext(environment: LambdaEnvironment, log: Log): Context {
  const s3 = new S3Client(s3ClientConfig());
  const dynamo = new DynamoDBClient(clientConfig("DYNAMODB"));
  const keys = awsKeys({
    handleSecretId: environment.FORGETGATE_HANDLE_SECRET,
    signingKeyId: environment.FORGETGATE_SIGNING_KEY,
    wrappingKeyId: environment.FORGETGATE_WRAPPING_KEY,
  });
  return {
    ...AWS_HOSTING,
    content: new S3ObjectStore(s3, environment.FORGETGATE_CONTENT_BUCKET),
    backups: new S3ObjectStore(s3, environment.FORGETGATE_BACKUP_BUCKET),
    witness: new S3ObjectStore(s3, environment.FORGETGATE_WITNESS_BUCKET),
    journal: new DynamoTable(dynamo, environment.FORGETGATE_JOURNAL_TABLE),
    work: new DynamoTable(dynamo, environment.FORGETGATE_WORK_TABLE),
    keys,
    workflow: new SfnWorkflow(new SFNClient(clientConfig("SFN")), environment.FORGETGATE_STATE_MACHINE, keys),
    queues: new SqsQueues(JSON.parse(environment.FORGETGATE_QUEUES ?? "[]")),
    clock: systemClock,
    random: systemRandom,
    log,
    // The construct turns point-in-time recovery on, with DynamoDB's default period.
    tableRecoveryDays: 35,
    hooks: HOOKS,
    tuning: { ...DEFAULT_TUNING, ...JSON.parse(environment.FORGETGATE_TUNING) },
  };
}
