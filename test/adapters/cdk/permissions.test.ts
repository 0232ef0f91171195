import { CliCredentialsStackSynthesizer } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { AccountRootPrincipal, PolicyStatement, Role } from "aws-cdk-lib/aws-iam";
import { describe, expect, it } from "vitest";
import { FUNCTION_NAMES } from "../../../lib/adapters/cdk/permissions.ts";
import { PLACES } from "../../../workflows/steps.ts";
import { ACCOUNT, REGION, TemplatePolicies } from "./policies.ts";
import { newStack } from "./synthesize.ts";

const { stack } = newStack();
const role = (id, roleName) => new Role(stack, id, { roleName, assumedBy: new AccountRootPrincipal() });
const everything = () => new PolicyStatement({ actions: ["*"], resources: ["*"] });
stack.forgetgate.grantApplication(role("Application"), ["acme"]);
stack.forgetgate.grantApprover(role("Approver"), ["*"]);
stack.forgetgate.grantRestoreJob(role("RestoreJob"), ["acme"]);
role("Administrator").addToPolicy(everything());
role("Deployer", `cdk-hnb659fds-cfn-exec-role-${ACCOUNT}-${REGION}`).addToPolicy(everything());

const policies = new TemplatePolicies(Template.fromStack(stack).toJSON());
const EVERYONE = [...FUNCTION_NAMES, "Application", "Approver", "RestoreJob", "Administrator"];

const arnOf = (type, name) => policies.arnOf(policies.idOf(type, name));
const objectIn = (bucket) => `${arnOf("AWS::S3::Bucket", bucket)}/images/acme/x`;
const functionArn = (name) => arnOf("AWS::Lambda::Function", `Functions${name}`);
const INVOKE = "lambda:InvokeFunction";

async function whoMay(action, resource, context) {
  const answers = await Promise.all(EVERYONE.map((name) => policies.allows(name, { action, resource, context })));
  return EVERYONE.filter((_, index) => answers[index]);
}

describe("the deployment's policies", () => {
  it.each(["UpdateItem", "DeleteItem", "BatchWriteItem", "PartiQLUpdate", "PartiQLDelete"])(
    "let nobody call %s on the journal",
    async (action) => {
      expect(await whoMay(`dynamodb:${action}`, arnOf("AWS::DynamoDB::Table", "Journal"))).toEqual([]);
    },
  );

  it.each(["DeleteObject", "DeleteObjectVersion"])(
    "let only dispose call %s, and not on the witness",
    async (action) => {
      expect(await whoMay(`s3:${action}`, objectIn("Content"))).toEqual(["dispose"]);
      expect(await whoMay(`s3:${action}`, objectIn("Backups"))).toEqual(["dispose"]);
      expect(await whoMay(`s3:${action}`, objectIn("Witness"))).toEqual([]);
    },
  );

  it.each(["DeleteObject", "DeleteObjectVersion"])("let only the API call %s on the names of staff", async (action) => {
    const keyIn = (key) => `${arnOf("AWS::S3::Bucket", "Content")}/${key}`;

    expect(await whoMay(`s3:${action}`, keyIn("staff/p-1/0-token"))).toEqual(["api"]);
    expect(await whoMay(`s3:${action}`, keyIn("images/staff/x"))).toEqual(["dispose"]);
  });

  it("let the witness be written only where it is absent", async () => {
    expect(await whoMay("s3:PutObject", objectIn("Witness"))).toEqual([]);
    expect(await whoMay("s3:PutObject", objectIn("Witness"), { "s3:if-none-match": "*" })).toEqual(FUNCTION_NAMES);
  });

  it.each(["Content", "Backups"])("give no way into %s around the gate", async (bucket) => {
    for (const action of ["s3:GetObject", "s3:PutObject"]) {
      const allowed = await whoMay(action, objectIn(bucket));
      expect(allowed).toContain("copy-and-verify");
      expect(allowed.filter((name) => name === "gate" || !FUNCTION_NAMES.includes(name))).toEqual([]);
    }
  });

  it.each(["Content", "Backups", "Witness"])("refuse plain HTTP to %s", async (bucket) => {
    expect(await whoMay("s3:GetObject", objectIn(bucket), { "aws:SecureTransport": "false" })).toEqual([]);
  });

  it("let the gate file a replay, and keep it from the rest of the work table and from task tokens", async () => {
    const table = arnOf("AWS::DynamoDB::Table", "Work");
    const may = (action, partition) =>
      policies.allows("gate", {
        action: `dynamodb:${action}`,
        resource: table,
        context: { "dynamodb:LeadingKeys": [partition] },
      });
    for (const partition of ["due#dead-copies", "requests#acme"]) expect(await may("PutItem", partition)).toBe(true);
    for (const partition of ["iam-grants", "idempotency", "destination-urls#acme", "destination-progress#acme"]) {
      for (const action of ["GetItem", "PutItem", "DeleteItem"]) expect(await may(action, partition)).toBe(false);
    }
    for (const action of ["Query", "DeleteItem"]) expect(await may(action, "requests#acme")).toBe(false);
    expect(await whoMay("states:SendTaskSuccess", "*")).not.toContain("gate");
  });

  it("let only the functions that issue documents sign", async () => {
    expect(await whoMay("kms:Sign", arnOf("AWS::KMS::Key", "SigningKey"))).toEqual([
      "gate",
      "copy-and-verify",
      "dispose",
      "schedule",
      "api",
    ]);
  });

  it("let no other role forge an entry or an approval, or unwrap a key, even if it is allowed everything", async () => {
    const attempts = [
      ["dynamodb:PutItem", arnOf("AWS::DynamoDB::Table", "Journal")],
      ...["PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem", "PartiQLInsert", "PartiQLUpdate"].map((action) => [
        `dynamodb:${action}`,
        arnOf("AWS::DynamoDB::Table", "Work"),
      ]),
      ["kms:Decrypt", arnOf("AWS::KMS::Key", "WrappingKey")],
    ];
    for (const [action, resource] of attempts) {
      expect(await policies.allows("Administrator", { action, resource }), action).toBe(false);
    }
    const administering = { action: "kms:PutKeyPolicy", resource: arnOf("AWS::KMS::Key", "SigningKey") };
    expect(await policies.allows("Administrator", administering)).toBe(true);
  });

  it("let a restore job invoke the gate, which like the schedule believes nothing in its event", async () => {
    expect(await whoMay(INVOKE, functionArn("gate"))).toEqual(["RestoreJob", "Administrator"]);
    expect(await whoMay(INVOKE, functionArn("schedule"))).toEqual(["Administrator"]);
  });

  it("let only this deployment's gateway invoke the API function", async () => {
    const resource = functionArn("api");
    const from = (service, source) =>
      policies.allows(`${service}.amazonaws.com`, { action: INVOKE, resource, context: { "aws:SourceArn": source } });

    expect(await whoMay(INVOKE, resource)).toEqual([]);
    expect(await whoMay("lambda:InvokeAsync", resource)).toEqual([]);
    expect(await policies.allows("Replacement", { action: INVOKE, resource })).toBe(false);
    expect(await from("apigateway", `${policies.apiArn}/$default/$default`)).toBe(true);
    expect(await from("apigateway", `${policies.apiArn}/$default/POST/iam/{proxy+}`)).toBe(true);
    expect(await from("apigateway", `${policies.apiArn}2/$default/$default`)).toBe(false);
    expect(await from("events", `arn:aws:events:${REGION}:${ACCOUNT}:rule/other`)).toBe(false);
  });

  it.each([...new Set(Object.values(PLACES).map(({ lambda }) => lambda))])(
    "let only the state machine invoke %s",
    async (name) => {
      expect(await whoMay(INVOKE, functionArn(name))).toEqual([]);
      expect(await policies.allows("Replacement", { action: INVOKE, resource: functionArn(name) })).toBe(true);
    },
  );

  it("let only the functions and the CDK's deployer read the handle secret, and nobody replace or delete it", async () => {
    const resource = arnOf("AWS::SecretsManager::Secret", "Handle");
    const action = "secretsmanager:GetSecretValue";
    expect(await whoMay(action, resource)).toEqual(FUNCTION_NAMES);
    expect(await policies.allows("Deployer", { action, resource })).toBe(true);
    for (const losing of ["DeleteSecret", "PutSecretValue", "RotateSecret", "UpdateSecretVersionStage"]) {
      expect(await whoMay(`secretsmanager:${losing}`, resource), losing).toEqual([]);
    }
  });

  it("let someone who deploys with their own credentials read the handle secret only through CloudFormation", async () => {
    const { stack } = newStack({ synthesizer: new CliCredentialsStackSynthesizer() });
    new Role(stack, "Administrator", { assumedBy: new AccountRootPrincipal() }).addToPolicy(everything());
    const own = new TemplatePolicies(Template.fromStack(stack).toJSON());
    const read = { action: "secretsmanager:GetSecretValue", resource: arnOf("AWS::SecretsManager::Secret", "Handle") };
    const context = { "aws:CalledViaLast": "cloudformation.amazonaws.com" };

    expect(await own.allows("Administrator", read)).toBe(false);
    expect(await own.allows("Administrator", { ...read, context })).toBe(true);
    expect(await own.allows("api", read)).toBe(true);
  });

  it.each([
    ["GET/iam/v1/read/stores/acme/revisions", ["Application"]],
    ["PUT/iam/v1/write/stores/acme/revisions", ["Application"]],
    ["GET/iam/v1/read/stores/acme-two/revisions", []],
    ["POST/iam/v1/approve/stores/acme/requests/1/approval", ["Approver"]],
    ["POST/iam/v1/restore/stores/acme/restores", ["RestoreJob"]],
    ["GET/iam/v1/owner/stores/other/iam/v1/read/stores/acme/x", []],
  ])("open %s to %j", async (route, roles) => {
    const resource = `${policies.apiArn}/$default/${route}`;
    expect(await whoMay("execute-api:Invoke", resource)).toEqual([...roles, "Administrator"]);
  });
});
