import { Template } from "aws-cdk-lib/assertions";
import { Key } from "aws-cdk-lib/aws-kms";
import { Queue } from "aws-cdk-lib/aws-sqs";
import { describe, expect, it } from "vitest";
import { FUNCTION_NAMES } from "../../../lib/adapters/cdk/permissions.ts";
import { TemplatePolicies } from "./policies.ts";
import { newStack } from "./synthesize.ts";

const FOREIGN = "arn:aws:sqs:eu-west-1:222222222222:theirs.fifo";

const { stack } = newStack();
const queue = new Queue(stack, "Granted", { encryptionMasterKey: new Key(stack, "QueueKey") });
new Queue(stack, "Unnamed");
stack.forgetgate.addQueue("index", queue, ["acme"]);
stack.forgetgate.addQueue("foreign", Queue.fromQueueArn(stack, "Foreign", FOREIGN), ["*"]);
const policies = new TemplatePolicies(Template.fromStack(stack).toJSON());

async function whoMay(action, type, name) {
  const resource = policies.arnOf(policies.idOf(type, name));
  const answers = await Promise.all(FUNCTION_NAMES.map((each) => policies.allows(each, { action, resource })));
  return FUNCTION_NAMES.filter((_, index) => answers[index]);
}

function settingOf(name) {
  const { Environment } = policies.resources[policies.idOf("AWS::Lambda::Function", `Functions${name}`)].Properties;
  return JSON.parse(policies.resolve(Environment.Variables.FORGETGATE_QUEUES ?? "null"));
}

describe("addQueue", () => {
  it("lets dispose alone send, to that queue alone, and use its key", async () => {
    expect(await whoMay("sqs:SendMessage", "AWS::SQS::Queue", "Granted")).toEqual(["dispose"]);
    expect(await whoMay("sqs:ReceiveMessage", "AWS::SQS::Queue", "Granted")).toEqual([]);
    expect(await whoMay("sqs:SendMessage", "AWS::SQS::Queue", "Unnamed")).toEqual([]);
    for (const action of ["kms:GenerateDataKey", "kms:Decrypt"]) {
      expect(await whoMay(action, "AWS::KMS::Key", "QueueKey")).toEqual(["dispose"]);
    }
  });

  it("tells dispose where each queue is, and the API only who may use it", () => {
    expect(settingOf("dispose")).toMatchObject([
      { name: "index", region: "us-east-1" },
      { region: "eu-west-1", url: "https://sqs.eu-west-1.amazonaws.com/222222222222/theirs.fifo" },
    ]);
    expect(settingOf("api")).toEqual([
      { name: "index", stores: ["acme"] },
      { name: "foreign", stores: ["*"] },
    ]);
    expect(settingOf("gate")).toBeNull();
  });

  it.each([
    ["Index", ["*"], "lower case"],
    ["index", ["*"], "added already"],
    ["new", [], "needs a store"],
    ["new", ["acme-*"], "not a store's name"],
    ["new", Array(40).fill("s".repeat(60)), "does not fit"],
  ])("refuses the mistake %#", (name, stores, words) => {
    expect(() => stack.forgetgate.addQueue(name, queue, stores)).toThrow(words);
  });
});
