import { Fn, RemovalPolicy, Stack } from "aws-cdk-lib";
import {
  AnyPrincipal,
  type Conditions,
  Effect,
  type IGrantable,
  type IRole,
  PolicyStatement,
} from "aws-cdk-lib/aws-iam";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ResourcePolicy, Secret } from "aws-cdk-lib/aws-secretsmanager";
import type { StepLambda } from "../../../workflows/steps.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import { STAFF_ROOT } from "../../storage/layout.ts";
import { DELETE_ACTIONS, LIST_ACTIONS } from "./private-bucket.ts";
import type { Storage } from "./storage.ts";

export type FunctionName = StepLambda | "api" | "gate" | "schedule";

type Ability =
  | "work"
  | "fileRequests"
  | "read"
  | "writeContent"
  | "writeBackups"
  | "delete"
  | "eraseStaff"
  | "sign"
  | "wrap"
  | "readGrants";

/** What each function may do, beyond passing the gate. */
const ABILITIES: Record<FunctionName, readonly Ability[]> = {
  gate: ["fileRequests", "sign"],
  authorize: ["work"],
  "retire-generation": ["work", "read"],
  switch: ["work"],
  preview: ["work", "read", "writeContent"],
  "copy-and-verify": ["work", "read", "writeContent", "writeBackups", "sign", "wrap"],
  dispose: ["work", "read", "writeContent", "sign", "wrap", "delete"],
  schedule: ["work", "read", "writeContent", "sign", "wrap"],
  api: ["work", "read", "writeContent", "sign", "wrap", "readGrants", "eraseStaff"],
};

export const FUNCTION_NAMES = Object.keys(ABILITIES) as FunctionName[];

const ADDING_ACTIONS = ["dynamodb:PutItem", "dynamodb:PartiQLInsert"];
const REWRITING_ACTIONS = ["UpdateItem", "DeleteItem", "BatchWriteItem", "PartiQLUpdate", "PartiQLDelete"].map(
  (action) => `dynamodb:${action}`,
);
/** `UpdateSecret` is not among them, because CloudFormation may call it to update the stack. */
const SECRET_LOSING_ACTIONS = ["DeleteSecret", "PutSecretValue", "RotateSecret", "UpdateSecretVersionStage"].map(
  (action) => `secretsmanager:${action}`,
);

export interface Resources {
  readonly storage: Storage;
  readonly stateMachineArn: string;
  readonly eventBusArn: string;
}

function allow(actions: string[], ...resources: string[]): PolicyStatement {
  return new PolicyStatement({ actions, resources });
}

function onObjects(actions: string[], ...buckets: IBucket[]): PolicyStatement {
  return allow(actions, ...buckets.map((bucket) => bucket.arnForObjects("*")));
}

function onPartitions(actions: string[], { work }: Storage, pattern: string): PolicyStatement {
  const conditions = { "ForAllValues:StringLike": { "dynamodb:LeadingKeys": [pattern] } };
  return new PolicyStatement({ actions, resources: [work.tableArn], conditions });
}

/** Lets the API read every role's, user's and group's policies, since a grant is stored in its grantee's own policy. */
function readingPolicies(stack: Stack): PolicyStatement[] {
  const every = (resource: string): string =>
    stack.formatArn({ service: "iam", region: "", resource, resourceName: "*" });
  return [
    ...["Role", "User", "Group"].map((kind) =>
      allow(
        [`iam:List${kind}Policies`, `iam:Get${kind}Policy`, `iam:ListAttached${kind}Policies`],
        every(kind.toLowerCase()),
      ),
    ),
    allow(["iam:ListGroupsForUser"], every("user")),
    allow(["iam:GetPolicy", "iam:GetPolicyVersion"], every("policy")),
  ];
}

function statementsFor(ability: Ability, { storage, stateMachineArn }: Resources): PolicyStatement[] {
  const { content, backups } = storage;
  switch (ability) {
    case "work":
      return [
        allow(["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:Query", "dynamodb:DeleteItem"], storage.work.tableArn),
        allow(["states:StartExecution", "states:ListExecutions"], stateMachineArn),
        // This action has no resource type. The token is what limits it.
        allow(["states:SendTaskSuccess"], "*"),
        allow(["states:DescribeExecution"], `${stateMachineArn.replace(":stateMachine:", ":execution:")}:*`),
      ];
    case "fileRequests":
      return [
        onPartitions(["dynamodb:GetItem", "dynamodb:PutItem"], storage, PARTITIONS.requests("*")),
        onPartitions(["dynamodb:PutItem", "dynamodb:DeleteItem"], storage, PARTITIONS.openRequests),
        allow(["states:StartExecution"], stateMachineArn),
      ];
    case "read":
      return [onObjects(["s3:GetObject"], content, backups)];
    case "writeContent":
      return [onObjects(["s3:PutObject"], content)];
    case "writeBackups":
      return [onObjects(["s3:PutObject"], backups)];
    case "delete":
      return [onObjects([...DELETE_ACTIONS, "s3:AbortMultipartUpload"], content, backups)];
    // The directory belongs to no store, and so to no request whose dispose step could delete for it.
    case "eraseStaff":
      return [allow([...DELETE_ACTIONS, "s3:AbortMultipartUpload"], content.arnForObjects(`${STAFF_ROOT}*`))];
    case "sign":
      return [allow(["kms:Sign", "kms:GetPublicKey"], storage.signingKey.keyArn)];
    case "wrap":
      return [allow(["kms:Encrypt", "kms:Decrypt"], storage.wrappingKey.keyArn)];
    case "readGrants":
      return readingPolicies(Stack.of(storage));
  }
}

export function grantAbilities({ grantPrincipal }: IGrantable, name: FunctionName, resources: Resources): void {
  const { content, backups, witness, journal, handleSecret } = resources.storage;
  const statements = [
    allow(["dynamodb:Query", "dynamodb:PutItem"], journal.tableArn),
    onObjects(["s3:GetObject", "s3:PutObject"], witness),
    // The gate lists data to tell a lost journal from a new store, and S3 admits that a key is absent only to a lister.
    allow(LIST_ACTIONS, content.bucketArn, backups.bucketArn, witness.bucketArn),
    // After a rebuild the gate asks the schedule to visit the store.
    onPartitions(["dynamodb:PutItem"], resources.storage, PARTITIONS.due("*")),
    allow(["secretsmanager:GetSecretValue"], handleSecret.secretArn),
    allow(["events:PutEvents"], resources.eventBusArn),
    ...ABILITIES[name].flatMap((ability) => statementsFor(ability, resources)),
  ];
  for (const statement of statements) grantPrincipal.addToPrincipalPolicy(statement);
}

/** Shuts out every other principal, so that a broad policy elsewhere in the account is no way around the gate. */
export function sealStorage(storage: Storage, roles: Record<FunctionName, IRole>): void {
  const { content, backups } = storage;
  const allBut = (ability?: Ability): Conditions => {
    const able = FUNCTION_NAMES.filter((name) => !ability || ABILITIES[name].includes(ability));
    return { ArnNotEquals: { "aws:PrincipalArn": able.map((name) => roles[name].roleArn) } };
  };
  content.denyOnObjects("WritesPassTheGate", ["s3:PutObject"], allBut("writeContent"));
  backups.denyOnObjects("WritesPassTheGate", ["s3:PutObject"], allBut("writeBackups"));
  for (const bucket of [content, backups]) {
    bucket.denyOnObjects("ReadsPassTheGate", ["s3:GetObject", "s3:GetObjectVersion"], allBut("read"));
  }
  backups.denyOnObjects("OnlyDisposeDeletes", DELETE_ACTIONS, allBut("delete"));
  content.denyOnObjects("OnlyDisposeDeletes", DELETE_ACTIONS, allBut("delete"), { except: STAFF_ROOT });
  content.denyOnObjects("OnlyTheApiErasesStaff", DELETE_ACTIONS, allBut("eraseStaff"), { only: STAFF_ROOT });
  // Guard these writes too: a row in the work table can approve a request, and a journal entry decides which image is
  // live.
  storage.ownWitness?.denyOnObjects("OnlyForgetgateWrites", ["s3:PutObject"], allBut());
  storage.journal.addToResourcePolicy(denyHere(REWRITING_ACTIONS));
  storage.journal.addToResourcePolicy(denyHere(ADDING_ACTIONS, allBut()));
  storage.work.addToResourcePolicy(denyHere([...ADDING_ACTIONS, ...REWRITING_ACTIONS], allBut()));
  storage.signingKey.addToResourcePolicy(denyHere(["kms:Sign"], allBut("sign")));
  storage.wrappingKey.addToResourcePolicy(denyHere(["kms:Decrypt", "kms:ReEncryptFrom"], allBut("wrap")));
  sealSecret(storage.handleSecret, Object.values(roles));
}

/** CloudFormation may read the secret to update it, for instance with new tags, so the deployer stays able to. */
function sealSecret(secret: Secret, readers: readonly IRole[]): void {
  const deployer = Stack.of(secret).synthesizer.cloudFormationExecutionRole;
  const arns = readers.map(({ roleArn }) => roleArn);
  const others: Conditions = deployer
    ? { ArnNotEquals: { "aws:PrincipalArn": [...arns, Fn.sub(deployer)] } }
    : {
        ArnNotEquals: { "aws:PrincipalArn": arns },
        StringNotEquals: { "aws:CalledViaLast": "cloudformation.amazonaws.com" },
      };
  secret.addToResourcePolicy(denyHere(["secretsmanager:GetSecretValue"], others));
  secret.addToResourcePolicy(denyHere(SECRET_LOSING_ACTIONS));
  (secret.node.findChild("Policy") as ResourcePolicy).applyRemovalPolicy(RemovalPolicy.RETAIN);
}

/** For the policy of a table, key or secret, where `*` means that resource, whose ARN the policy cannot refer to. */
function denyHere(actions: string[], conditions?: Conditions): PolicyStatement {
  const principals = [new AnyPrincipal()];
  return new PolicyStatement({ effect: Effect.DENY, principals, actions, resources: ["*"], conditions });
}
