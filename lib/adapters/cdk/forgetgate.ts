import { ArnFormat, Duration, Names, Stack } from "aws-cdk-lib";
import type { Alarm } from "aws-cdk-lib/aws-cloudwatch";
import type { UserPool } from "aws-cdk-lib/aws-cognito";
import { type IEventBus, Rule, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import type { Grant, IGrantable } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import type { Role } from "../../kernel/access/roles.ts";
import type { Tuning } from "../../kernel/ports/context.ts";
import { Alarms } from "./alarms.ts";
import { Api, type ApiProps } from "./api.ts";
import { Functions, type FunctionsProps } from "./functions.ts";
import { grantOnApi } from "./grants.ts";
import { DestinationQueues } from "./queues.ts";
import { Storage, type StorageProps } from "./storage.ts";
import { newStateMachine, type WorkflowProps } from "./workflow.ts";

export interface ForgetgateProps extends StorageProps, FunctionsProps, WorkflowProps, ApiProps {
  /** @default a new topic, with no subscribers */
  readonly alarmTopic?: ITopic;
  /**
   * Receives the lifecycle events of requests.
   * @default the account's default bus
   */
  readonly eventBus?: IEventBus;
  /** Sizes and deadlines that differ from the defaults. */
  readonly tuning?: Partial<Tuning>;
}

/** A whole deployment. Applications reach it through the API and the gate, and never through its buckets. */
export class Forgetgate extends Construct {
  /** The API and the console. */
  readonly url: string;
  /** Absent unless `identity` is "cognito". */
  readonly userPool: UserPool | undefined;
  /** Answers `{store, purpose, mark or generation}` with allow or deny, and serves restore jobs. */
  readonly gate: IFunction;
  readonly stateMachine: IStateMachine;
  readonly alarms: readonly Alarm[];
  readonly alarmTopic: ITopic;
  readonly #api: Api;
  readonly #queues: DestinationQueues;

  constructor(scope: Construct, id: string, props: ForgetgateProps = {}) {
    super(scope, id);
    const stack = Stack.of(this);
    const storage = new Storage(this, "Storage", props);
    // The functions and the state machine refer to each other, so the machine's name is fixed beforehand.
    const name = Names.uniqueResourceName(this, { maxLength: 80, separator: "-", allowedSpecialCharacters: "-_" });
    const stateMachineArn = stack.formatArn({
      service: "states",
      resource: "stateMachine",
      resourceName: name,
      arnFormat: ArnFormat.COLON_RESOURCE_NAME,
    });
    const eventBusArn =
      props.eventBus?.eventBusArn ??
      stack.formatArn({ service: "events", resource: "event-bus", resourceName: "default" });

    const functions = new Functions(this, "Functions", {
      ...props,
      storage,
      stateMachineArn,
      eventBusArn,
      environment: {
        FORGETGATE_CONTENT_BUCKET: storage.content.bucketName,
        FORGETGATE_BACKUP_BUCKET: storage.backups.bucketName,
        FORGETGATE_WITNESS_BUCKET: storage.witness.bucketName,
        FORGETGATE_JOURNAL_TABLE: storage.journal.tableName,
        FORGETGATE_WORK_TABLE: storage.work.tableName,
        FORGETGATE_HANDLE_SECRET: storage.handleSecret.secretArn,
        FORGETGATE_SIGNING_KEY: storage.signingKey.keyArn,
        FORGETGATE_WRAPPING_KEY: storage.wrappingKey.keyArn,
        FORGETGATE_STATE_MACHINE: stateMachineArn,
        FORGETGATE_EVENT_BUS: eventBusArn,
        FORGETGATE_TUNING: JSON.stringify(props.tuning ?? {}),
        POWERTOOLS_SERVICE_NAME: name,
      },
    });
    const stateMachine = newStateMachine(this, "Replacement", { ...props, name, functions });
    new Rule(this, "Schedule", {
      description: "Forgetgate: resumes stopped work, and runs backups and the retention sweep when they are due.",
      schedule: Schedule.rate(Duration.minutes(5)),
      targets: [new LambdaFunction(functions.named.schedule)],
    });
    const alarms = new Alarms(this, "Alarms", { service: name, stateMachine, topic: props.alarmTopic });
    this.#api = new Api(this, "Api", { ...props, handler: functions.named.api });
    this.#queues = new DestinationQueues(functions);

    this.url = this.#api.http.apiEndpoint;
    this.userPool = this.#api.userPool;
    this.gate = functions.named.gate;
    this.stateMachine = stateMachine;
    this.alarms = alarms.all;
    this.alarmTopic = alarms.topic;
  }

  /** Lets an application read, write and ask for deletions in these stores, or in all with `["*"]`. */
  grantApplication(grantee: IGrantable, stores: readonly string[]): Grant {
    return this.grantRoles(grantee, ["read", "write", "request"], stores);
  }

  /** Lets an approver see what a request would remove and decide on it, without reading content. */
  grantApprover(grantee: IGrantable, stores: readonly string[]): Grant {
    return this.grantRoles(grantee, ["approve"], stores);
  }

  /** Lets a job restore into these stores, and ask the gate function about any store. */
  grantRestoreJob(grantee: IGrantable, stores: readonly string[]): Grant {
    return this.grantRoles(grantee, ["restore"], stores).combine(this.gate.grantInvoke(grantee));
  }

  grantRoles(grantee: IGrantable, roles: readonly Role[], stores: readonly string[]): Grant {
    return grantOnApi(this.#api, grantee, roles, stores);
  }

  /** Lets an admin of these stores, or of any with `["*"]`, add a destination whose purge calls go to the queue. */
  addQueue(name: string, queue: IQueue, stores: readonly string[]): void {
    this.#queues.add(name, queue, stores);
  }
}
