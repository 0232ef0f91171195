import {
  CloudFormationClient,
  CreateStackCommand,
  DescribeStackResourcesCommand,
} from "@aws-sdk/client-cloudformation";
import { CreateKeyCommand, KMSClient } from "@aws-sdk/client-kms";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { CreateSecretCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { App, DefaultStackSynthesizer } from "aws-cdk-lib";
import { AccountRootPrincipal, PolicyStatement, Role } from "aws-cdk-lib/aws-iam";
import { Queue, QueueEncryption } from "aws-cdk-lib/aws-sqs";
import { ForgetgateStack } from "../../lib/adapters/cdk/index.ts";
import { TemplatePolicies } from "../adapters/cdk/policies.ts";

const StackName = "Forgetgate";
const ASSETS = "assets";

/** The stack as a team would deploy it, with a role for each kind of caller. Short deadlines keep waits short. */
function synthesize(bundleDirectory, outdir) {
  const app = new App({ outdir });
  const stack = new ForgetgateStack(app, StackName, {
    bundleDirectory,
    tuning: { writeMilliseconds: 10_000, packBytes: 4096 },
    synthesizer: new DefaultStackSynthesizer({ generateBootstrapVersionRule: false, fileAssetsBucketName: ASSETS }),
  });
  const role = (id) => new Role(stack, id, { assumedBy: new AccountRootPrincipal() });
  stack.forgetgate.grantApplication(role("Application"), ["*"]);
  stack.forgetgate.grantApprover(role("Approver"), ["*"]);
  stack.forgetgate.grantRestoreJob(role("RestoreJob"), ["*"]);
  stack.forgetgate.grantRoles(role("Operator"), ["owner"], ["*"]);
  role("Invoker").addToPolicy(new PolicyStatement({ actions: ["execute-api:Invoke"], resources: ["*"] }));
  const queue = new Queue(stack, "Purges", { queueName: "purges.fifo", encryption: QueueEncryption.KMS });
  stack.forgetgate.addQueue("purges", queue, ["private"]);
  return app.synth().getStackByName(StackName).template;
}

/**
 * moto's CloudFormation has no HTTP APIs, Cognito or resource policies, and fails on a reference to them. Grants name
 * the API, so they get the id that `TemplatePolicies` gives it.
 */
function withoutFrontDoor(template) {
  const isApi = (id) => template.Resources[id]?.Type === "AWS::ApiGatewayV2::Api";
  const resources = Object.entries(
    JSON.parse(JSON.stringify(template.Resources), (_, value) => (isApi(value?.Ref) ? value.Ref.toLowerCase() : value)),
  );
  const missing = resources
    .filter(([, { Type }]) => /::(ApiGatewayV2|Cognito|ResourcePolicy)\b/.test(Type))
    .map(([id]) => id);
  for (const [, { Properties }] of resources) delete Properties?.Environment?.Variables.FORGETGATE_API;
  const kept = resources.filter((resource) => !missing.some((id) => JSON.stringify(resource).includes(id)));
  return { Resources: Object.fromEntries(kept) };
}

/** It also skips secrets and makes every key symmetric, so these are made by API, from the template's properties. */
async function createKeys(config, template) {
  const arns = {};
  for (const [id, { Type, Properties }] of Object.entries(template.Resources)) {
    if (Type === "AWS::KMS::Key") {
      const { KeySpec, KeyUsage } = Properties;
      arns[id] = (await new KMSClient(config).send(new CreateKeyCommand({ KeySpec, KeyUsage }))).KeyMetadata.Arn;
    } else if (Type === "AWS::SecretsManager::Secret") {
      const secret = { Name: id, SecretString: "k".repeat(Properties.GenerateSecretString.PasswordLength) };
      arns[id] = (await new SecretsManagerClient(config).send(new CreateSecretCommand(secret))).ARN;
    }
  }
  return arns;
}

/** Deploys through moto's CloudFormation, and returns the template's policies under the deployed names. */
export async function deploy(config, bundleDirectory, outdir) {
  const template = synthesize(bundleDirectory, outdir);
  const { Code } = Object.values(template.Resources).find(({ Type }) => Type === "AWS::Lambda::Function").Properties;
  // moto wants the asset to exist but never runs it: the test serves the bundles itself.
  const s3 = new S3Client({ ...config, forcePathStyle: true });
  await s3.send(new CreateBucketCommand({ Bucket: ASSETS }));
  await s3.send(new PutObjectCommand({ Bucket: ASSETS, Key: Code.S3Key, Body: "unused" }));

  const cloudFormation = new CloudFormationClient(config);
  const keys = await createKeys(config, template);
  const TemplateBody = JSON.stringify(withoutFrontDoor(template), (name, value) =>
    Object.hasOwn(keys, name) ? undefined : (keys[value?.Ref ?? value?.["Fn::GetAtt"]?.[0]] ?? value),
  );
  await cloudFormation.send(new CreateStackCommand({ StackName, TemplateBody, Capabilities: ["CAPABILITY_IAM"] }));
  const { StackResources } = await cloudFormation.send(new DescribeStackResourcesCommand({ StackName }));
  const physicalIds = Object.fromEntries(
    StackResources.map((made) => [made.LogicalResourceId, made.PhysicalResourceId]),
  );
  return new TemplatePolicies(template, { ...physicalIds, ...keys });
}
