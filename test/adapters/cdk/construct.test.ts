import { readFileSync } from "node:fs";
import { Duration, Stack } from "aws-cdk-lib";
import { Annotations, Match, Template } from "aws-cdk-lib/assertions";
import { AccountRootPrincipal } from "aws-cdk-lib/aws-iam";
import { Bucket, ObjectLockRetention } from "aws-cdk-lib/aws-s3";
import { AwsSolutionsChecks } from "cdk-nag";
import { describe, expect, it } from "vitest";
import { Forgetgate, WitnessBucket } from "../../../lib/adapters/cdk/index.ts";
import { bundleDirectory, newStack } from "./synthesize.ts";

const { app, stack } = newStack();
const template = Template.fromStack(stack);
const all = (type) => Object.values(template.findResources(type));

describe("the default deployment", () => {
  it("passes cdk-nag's AWS Solutions rules and synthesizes without a warning", () => {
    expect(new AwsSolutionsChecks(app).validateScope(app).violations).toEqual([]);
    Annotations.fromStack(stack).hasNoWarning("*", Match.anyValue());
  });

  it("does the same in an app with the CDK's recommended feature flags", () => {
    const flags = JSON.parse(readFileSync("node_modules/aws-cdk-lib/recommended-feature-flags.json", "utf8"));
    const { app, stack } = newStack({}, flags);
    Annotations.fromStack(stack).hasNoWarning("*", Match.anyValue());
    expect(new AwsSolutionsChecks(app).validateScope(app).violations).toEqual([]);
  });

  it("tells the API function the address that sealed PDFs print", () => {
    const settingsOf = (template) => JSON.stringify(template.findResources("AWS::Lambda::Function"));
    expect(settingsOf(template)).toMatch(/publicUrl[^[]*\["\w+","ApiEndpoint"\]/);
    expect(settingsOf(Template.fromStack(newStack({ publicUrl: "https://sign.example.com" }).stack))).toContain(
      "https://sign.example.com",
    );
    expect(() => newStack({ publicUrl: "sign.example.com" })).toThrow("publicUrl must be an http or https address");
  });

  it("throttles the API, at a rate that can be changed", () => {
    const limitsOf = (template) =>
      Object.values(template.findResources("AWS::ApiGatewayV2::Stage"))[0].Properties.DefaultRouteSettings;
    expect(limitsOf(template)).toMatchObject({ ThrottlingRateLimit: 500, ThrottlingBurstLimit: 1000 });
    expect(limitsOf(Template.fromStack(newStack({ throttle: { rateLimit: 50 } }).stack))).toMatchObject({
      ThrottlingRateLimit: 50,
      ThrottlingBurstLimit: 1000,
    });
  });

  it("has the user pool name the issuer that the API expects", () => {
    template.hasResourceProperties("AWS::Cognito::UserPool", { IssuerConfiguration: { Type: "ORIGINAL" } });
  });

  it.each([
    ["AWS::S3::Bucket", 3],
    ["AWS::S3::BucketPolicy", 3],
    ["AWS::DynamoDB::Table", 2],
    ["AWS::KMS::Key", 2],
    ["AWS::SecretsManager::Secret", 1],
    ["AWS::SecretsManager::ResourcePolicy", 1],
    ["AWS::Cognito::UserPool", 1],
  ])("keeps each %s when it is destroyed", (type, count) => {
    const policies = all(type).map((resource) => [resource.DeletionPolicy, resource.UpdateReplacePolicy]);
    expect(policies).toEqual(Array(count).fill(["Retain", "Retain"]));
  });

  it("keeps the logical ids of its data and keys, because a new id deploys an empty one in their place", () => {
    const ids = Object.keys(template.toJSON().Resources).filter((id) => /^ServiceStorage(?!.*Policy)/.test(id));
    expect(ids.sort()).toMatchInlineSnapshot(`
      [
        "ServiceStorageBackups5271FAA3",
        "ServiceStorageContent4B6790E1",
        "ServiceStorageHandleSecret35B50599",
        "ServiceStorageJournal69988134",
        "ServiceStorageSigningKeyAA3BA17C",
        "ServiceStorageWitness6F326200",
        "ServiceStorageWork9E751293",
        "ServiceStorageWrappingKey2FEAF563",
      ]
    `);
  });

  it("protects its tables from deletion and keeps recovery points", () => {
    template.allResourcesProperties("AWS::DynamoDB::Table", {
      DeletionProtectionEnabled: true,
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
    });
  });

  it("makes every bucket private and encrypted, and locks and versions only the witness", () => {
    template.allResourcesProperties("AWS::S3::Bucket", {
      BucketEncryption: Match.anyValue(),
      PublicAccessBlockConfiguration: { BlockPublicPolicy: true, RestrictPublicBuckets: true },
    });
    const having = (Properties) => Object.keys(template.findResources("AWS::S3::Bucket", { Properties }));
    expect(having({ ObjectLockEnabled: true })).toEqual([expect.stringContaining("Witness")]);
    expect(having({ VersioningConfiguration: Match.anyValue() })).toEqual([expect.stringContaining("Witness")]);
  });

  it("holds the definition inline, and logs no execution data", () => {
    const [{ Properties }] = all("AWS::StepFunctions::StateMachine");
    const parts = Properties.DefinitionString["Fn::Join"][1];
    const { States } = JSON.parse(parts.map((part) => (typeof part === "string" ? part : "x")).join(""));
    expect(Object.keys(States)).toEqual(
      expect.arrayContaining(["preview", "authorize", "copy-and-verify", "retire-generation", "switch", "dispose"]),
    );
    expect(Properties.LoggingConfiguration.IncludeExecutionData).toBe(false);
  });

  it("has services deliver their logs under the prefix that needs no room in the account's log policy", () => {
    const groups = template.findResources("AWS::Logs::LogGroup");
    const [stage] = all("AWS::ApiGatewayV2::Stage");
    const [machine] = all("AWS::StepFunctions::StateMachine");
    const arns = [
      stage.Properties.AccessLogSettings.DestinationArn,
      machine.Properties.LoggingConfiguration.Destinations[0].CloudWatchLogsLogGroup.LogGroupArn,
    ];
    for (const arn of arns) {
      expect(groups[arn["Fn::GetAtt"][0]].Properties.LogGroupName["Fn::Join"][1][0]).toMatch(/^\/aws\/vendedlogs\//);
    }
  });

  it("puts /iam behind IAM authorization, and keeps paths and addresses out of the access log", () => {
    template.hasResourceProperties("AWS::ApiGatewayV2::Route", {
      RouteKey: "ANY /iam/{proxy+}",
      AuthorizationType: "AWS_IAM",
    });
    const [{ Properties }] = all("AWS::ApiGatewayV2::Stage");
    expect(Properties.AccessLogSettings.Format).not.toMatch(/path|identity|error/i);
  });

  it("gives no function both a whole policy and permissions, which would overwrite each other", () => {
    const functionsWith = (type, key) => all(type).map(({ Properties }) => Properties[key]["Fn::GetAtt"][0]);
    const sealed = functionsWith("AWS::Lambda::ResourcePolicy", "ResourceArn");
    expect(functionsWith("AWS::Lambda::Permission", "FunctionName")).toEqual([expect.stringContaining("schedule")]);
    expect(sealed.filter((id) => id.includes("schedule"))).toEqual([]);
    // The first release gave permissions to the function with the id `ServiceFunctionsapi`, plus a hash.
    expect(sealed.filter((id) => id.includes("api"))).toEqual([expect.stringMatching(/^ServiceFunctionsapihandler/)]);
  });

  it("sends no call to the API function before its policy is in place", () => {
    const ids = Object.keys(template.findResources("AWS::Lambda::ResourcePolicy"));
    const waits = expect.arrayContaining([ids.find((id) => id.includes("api"))]);
    expect(all("AWS::ApiGatewayV2::Integration").map(({ DependsOn }) => DependsOn)).toEqual([waits, waits]);
  });

  it("alarms on failed and overdue requests, a stale journal, a failed scrub and a silent sweep", () => {
    const alarms = all("AWS::CloudWatch::Alarm").map(({ Properties }) => Properties);
    expect(Object.fromEntries(alarms.map((alarm) => [alarm.MetricName, alarm.TreatMissingData]))).toEqual({
      request_failed: "notBreaching",
      request_overdue: "notBreaching",
      journal_stale: "notBreaching",
      retention_check_failed: "notBreaching",
      scrub_failed: "notBreaching",
      ExecutionsFailed: "notBreaching",
      sweep_finished: "breaching",
    });
    expect(alarms.every((alarm) => alarm.AlarmActions.length === 1)).toBe(true);
  });
});

describe("the construct's options", () => {
  it("put the witness in another account", () => {
    const { app } = newStack();
    const vault = new Stack(app, "Vault", { env: { account: "111111111111", region: "us-east-1" } });
    const retention = ObjectLockRetention.compliance(Duration.days(365));
    new WitnessBucket(vault, "Witness", { bucketName: "example-witness", writerAccount: "222222222222", retention });
    const main = new Stack(app, "Main", { env: { account: "222222222222", region: "us-east-1" } });
    const witness = Bucket.fromBucketName(main, "Witness", "example-witness");
    new Forgetgate(main, "Forgetgate", { bundleDirectory, witness, identity: "iam-only", memorySize: 10_240 });

    Template.fromStack(vault).hasResourceProperties("AWS::S3::Bucket", {
      ObjectLockConfiguration: { Rule: { DefaultRetention: { Mode: "COMPLIANCE", Days: 365 } } },
    });
    expect(JSON.stringify(Template.fromStack(vault).findResources("AWS::S3::BucketPolicy"))).toContain("222222222222");
    const mainTemplate = Template.fromStack(main);
    mainTemplate.resourceCountIs("AWS::S3::Bucket", 2);
    mainTemplate.resourceCountIs("AWS::Cognito::UserPool", 0);
    mainTemplate.hasResourceProperties("AWS::Lambda::Function", {
      Handler: "copy-and-verify.handler",
      MemorySize: 10_240,
      Environment: { Variables: { FORGETGATE_WITNESS_BUCKET: "example-witness" } },
    });
  });

  it.each([0, 41, 1.5])("refuse a copy concurrency of %d", (copyConcurrency) => {
    expect(() => newStack({ copyConcurrency })).toThrow(/from 1 to 40/);
  });

  it.each([[[]], [["acme*"]], [["acme/x"]]])("refuse a grant on the stores %j", (stores) => {
    expect(() => stack.forgetgate.grantApplication(new AccountRootPrincipal(), stores)).toThrow(/store/);
  });
});
