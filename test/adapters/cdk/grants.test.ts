import { IAMClient } from "@aws-sdk/client-iam";
import { Stack } from "aws-cdk-lib";
import {
  AccountRootPrincipal,
  ArnPrincipal,
  Group,
  ManagedPolicy,
  PolicyStatement,
  Role,
  User,
} from "aws-cdk-lib/aws-iam";
import { describe, expect, it, onTestFinished } from "vitest";
import { createApiHandler } from "../../../lib/adapters/aws/aws-handler.ts";
import { readIamPolicies } from "../../../lib/adapters/aws/iam-policies.ts";
import { iamRequests } from "../../aws/iam-requests.ts";
import { installation } from "../../support/installation.ts";
import { credentialsOf, gatewayEvent } from "../aws/gateway.ts";
import { startIamService } from "./iam-service.ts";
import { ACCOUNT, REGION, TemplatePolicies } from "./policies.ts";
import { newStack } from "./synthesize.ts";

const TENANTS = Array.from({ length: 20 }, (_, n) => `tenant-${n}`);

const { app, stack } = newStack();
const { forgetgate } = stack;
const team = new Stack(app, "Team");
const role = (id, props = {}, scope = team) =>
  new Role(scope, id, { roleName: id, assumedBy: new AccountRootPrincipal(), ...props });
const invoking = (resource) => new PolicyStatement({ actions: ["execute-api:Invoke"], resources: [resource] });

forgetgate.grantApplication(role("Beside", {}, stack), ["acme"]);
forgetgate.grantApplication(role("Elsewhere", { path: "/teams/billing/" }), ["acme"]);
forgetgate.grantApprover(Role.fromRoleArn(team, "Imported", `arn:aws:iam::${ACCOUNT}:role/ops/Imported`), ["*"]);
forgetgate.grantApplication(role("ManyTenants"), TENANTS);
const group = new Group(team, "Auditors");
forgetgate.grantRoles(group, ["audit"], ["acme"]);
const user = new User(team, "Member", { userName: "Member", path: "/staff/", groups: [new Group(team, "All"), group] });
forgetgate.grantRoles(user, ["hold"], ["beta"]);
const managed = new ManagedPolicy(team, "Restoring");
forgetgate.grantRoles(managed, ["restore"], ["acme"]);
role("Attached", { managedPolicies: [managed] });
const broad = role("Broad");
broad.addToPolicy(invoking("*"));
forgetgate.grantRoles(broad, ["read"], ["acme"]);
role("Invoker", { managedPolicies: [ManagedPolicy.fromAwsManagedPolicyName("AmazonAPIGatewayInvokeFullAccess")] });
role("Administrator").addToPolicy(new PolicyStatement({ actions: ["*"], resources: ["*"] }));

const assembly = app.synth();
const policies = new TemplatePolicies(assembly.stacks.map(({ template }) => template));

const session = (name, account = ACCOUNT) => `arn:aws:sts::${account}:assumed-role/${name}/someone@example.com`;

/** The API function with the SDK's own client, behind a gateway that lets every signed call through. */
async function deployment() {
  const service = await startIamService(policies);
  onTestFinished(service.close);
  const client = new IAMClient({ endpoint: service.url, region: REGION, credentials: credentialsOf("api") });
  const iam = { apiArn: policies.apiArn, policiesOf: (identity) => readIamPolicies(client, identity) };
  const handler = createApiHandler((await installation()).ctx, { iam });
  const refusalOf = async (userArn, claim) => {
    const [store, claimed] = claim.split(":");
    const path = store === "*" ? `/iam/v1/${claimed}/whoami` : `/iam/v1/${claimed}/stores/${store}/manifest`;
    const userId = userArn.replaceAll(":", "");
    const { code } = JSON.parse((await handler(gatewayEvent("GET", path, { userId, userArn }))).body);
    return ["not_granted", "iam_unavailable"].includes(code) ? code : undefined;
  };
  const admitted = async (userArn, claims) => {
    const passed = [];
    for (const claim of claims) if (!(await refusalOf(userArn, claim))) passed.push(claim);
    return passed;
  };
  return { service, refusalOf, admitted };
}

const CLAIMS = ["acme", "acme-two", "beta", "*"]
  .flatMap((store) => ["read", "approve", "audit", "hold", "restore", "owner"].map((name) => `${store}:${name}`))
  .concat("*:any");

describe("a grant", () => {
  it.each([
    ["a role in the same stack", session("Beside"), ["acme:read"]],
    ["a role with a path, in another stack", session("Elsewhere"), ["acme:read"]],
    ["an imported role", session("Imported"), ["acme:approve", "acme-two:approve", "beta:approve", "*:approve"]],
    ["a user, and the user's group", `arn:aws:iam::${ACCOUNT}:user/staff/Member`, ["acme:audit", "beta:hold"]],
    ["a managed policy", session("Attached"), ["acme:restore"]],
    ["a role that may also invoke every API", session("Broad"), ["acme:read"]],
  ])("to %s gives what it names, and no more", async (_, caller, claims) => {
    expect(await (await deployment()).admitted(caller, CLAIMS)).toEqual([...claims, "*:any"]);
  });

  it.each([
    ["AWS's policy for invoking every API", session("Invoker")],
    ["a policy that allows everything", session("Administrator")],
    ["a grantee's name in another account", session("Beside", "210987654321")],
    ["a grantee's name for its session", `arn:aws:sts::${ACCOUNT}:assumed-role/Invoker/Beside`],
    ["a granted role's name as a user", `arn:aws:iam::${ACCOUNT}:user/Beside`],
    ["a granted user's name in its path", `arn:aws:iam::${ACCOUNT}:user/Member/Other`],
    ["a granted user's name as a federated user", `arn:aws:sts::${ACCOUNT}:federated-user/Member`],
    ["the root user's credentials", `arn:aws:iam::${ACCOUNT}:root`],
  ])("is not had by a caller with %s", async (_, caller) => {
    expect(await (await deployment()).admitted(caller, CLAIMS)).toEqual([]);
  });

  it("makes the grantee's stack depend on Forgetgate's, and not the other way", () => {
    const needs = (name) => assembly.getStackByName(name).dependencies.flatMap(({ stackName }) => stackName ?? []);
    expect([needs("Team"), needs("Forgetgate")]).toEqual([["Forgetgate"], []]);
  });

  it("on twenty stores fits IAM's limits by spreading over managed policies, and is read from all of them", async () => {
    const { inline, attached } = policies.heldBy("Role", "ManyTenants");
    expect(JSON.stringify(Object.values(inline)).length).toBeLessThan(10_240);
    expect(attached.length).toBeGreaterThan(1);
    expect(attached.length).toBeLessThanOrEqual(10);
    for (const arn of attached) expect(JSON.stringify(policies.managedPolicy(arn)).length).toBeLessThan(6144);

    const claims = TENANTS.flatMap((store) => [`${store}:read`, `${store}:write`, `${store}:request`]);
    expect(await (await deployment()).admitted(session("ManyTenants"), [...claims, "tenant-20:read"])).toEqual(claims);
  });

  it("is read with calls that the API function's role allows, and no other function's", async () => {
    const { service, admitted } = await deployment();
    await admitted(session("Attached"), ["*:any"]);
    await admitted(session("Invoker"), ["*:any"]);
    await admitted(session("Beside"), ["*:any"]);
    await admitted(`arn:aws:iam::${ACCOUNT}:user/staff/Member`, ["*:any"]);

    expect(new Set(service.calls.map(({ Action }) => Action)).size).toBe(12);
    for (const call of service.calls) {
      const [request] = iamRequests({ service: "iam", body: new URLSearchParams(call) });
      expect(await policies.allows("api", request), call.Action).toBe(true);
      expect(await policies.allows("dispose", request), call.Action).toBe(false);
    }
  });

  it("is gone with its deleted policy, while any other error of IAM is a failure and no refusal", async () => {
    const { service, refusalOf } = await deployment();
    service.errorFor = ({ Action }) => Action === "GetRolePolicy" && "NoSuchEntity";
    expect(await refusalOf(session("Beside"), "acme:read")).toBe("not_granted");
    service.errorFor = ({ Action }) => Action === "GetRolePolicy" && "AccessDenied";
    expect(await refusalOf(session("Elsewhere"), "acme:read")).toBe("iam_unavailable");
  });

  it("is refused at synthesis where it could not work", () => {
    const { app, stack } = newStack({ env: { account: ACCOUNT, region: REGION } });
    const foreign = role("Foreign", {}, new Stack(app, "Other", { env: { account: "210987654321", region: REGION } }));
    const bare = new ArnPrincipal(`arn:aws:iam::${ACCOUNT}:role/Bare`);

    expect(() => stack.forgetgate.grantApprover(foreign, ["*"])).toThrow(/is in account 210987654321/);
    expect(() => stack.forgetgate.grantApprover(bare, ["*"])).toThrow(/no policy to hold a grant/);
    expect(() => stack.forgetgate.grantRoles(role("Local", {}, stack), ["*"], ["acme"])).toThrow(/is not a role/);
  });
});
