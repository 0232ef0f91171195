import {
  type AttachedPolicy,
  GetGroupPolicyCommand,
  GetPolicyCommand,
  GetPolicyVersionCommand,
  GetRolePolicyCommand,
  GetUserPolicyCommand,
  type IAMClient,
  paginateListAttachedGroupPolicies,
  paginateListAttachedRolePolicies,
  paginateListAttachedUserPolicies,
  paginateListGroupPolicies,
  paginateListGroupsForUser,
  paginateListRolePolicies,
  paginateListUserPolicies,
} from "@aws-sdk/client-iam";
import pMap from "p-map";
import type { IamIdentity, PolicyDocument } from "../../kernel/access/iam-policy-grants.ts";
import { tolerating } from "./service-errors.ts";

/** The calls that read the policies of a role, a user or a group. */
interface PolicyHolder {
  inlineNames(): AsyncIterable<{ PolicyNames?: string[] }>;
  inline(PolicyName: string): Promise<{ PolicyDocument?: string }>;
  attached(): AsyncIterable<{ AttachedPolicies?: AttachedPolicy[] }>;
}

/** IAM throttles early, and the whole account shares its allowance. */
const FEW_AT_ONCE = { concurrency: 3 };

const role = (client: IAMClient, RoleName: string): PolicyHolder => ({
  inlineNames: () => paginateListRolePolicies({ client }, { RoleName }),
  inline: (PolicyName) => client.send(new GetRolePolicyCommand({ RoleName, PolicyName })),
  attached: () => paginateListAttachedRolePolicies({ client }, { RoleName }),
});

const user = (client: IAMClient, UserName: string): PolicyHolder => ({
  inlineNames: () => paginateListUserPolicies({ client }, { UserName }),
  inline: (PolicyName) => client.send(new GetUserPolicyCommand({ UserName, PolicyName })),
  attached: () => paginateListAttachedUserPolicies({ client }, { UserName }),
});

const group = (client: IAMClient, GroupName: string | undefined): PolicyHolder => ({
  inlineNames: () => paginateListGroupPolicies({ client }, { GroupName }),
  inline: (PolicyName) => client.send(new GetGroupPolicyCommand({ GroupName, PolicyName })),
  attached: () => paginateListAttachedGroupPolicies({ client }, { GroupName }),
});

/** What is deleted while it is being read holds no grant. Any other error is thrown. */
const unlessDeleted = <T>(call: Promise<T>): Promise<T | undefined> => tolerating(["NoSuchEntityException"], call);

async function listed<Page, Item>(pages: AsyncIterable<Page>, of: (page: Page) => Item[] | undefined): Promise<Item[]> {
  return ((await unlessDeleted(pMap(pages, (page) => of(page) ?? []))) ?? []).flat();
}

async function managedDocument(client: IAMClient, { PolicyArn }: AttachedPolicy): Promise<string | undefined> {
  const { Policy } = await client.send(new GetPolicyCommand({ PolicyArn }));
  const version = await client.send(new GetPolicyVersionCommand({ PolicyArn, VersionId: Policy?.DefaultVersionId }));
  return version.PolicyVersion?.Document;
}

/** A policy that AWS manages cannot name one deployment's API. */
const isCustomerManaged = ({ PolicyArn = "" }: AttachedPolicy): boolean => PolicyArn.split(":")[4] !== "aws";

async function policiesHeldBy(client: IAMClient, holder: PolicyHolder): Promise<PolicyDocument[]> {
  const [names, attached] = await Promise.all([
    listed(holder.inlineNames(), (page) => page.PolicyNames),
    listed(holder.attached(), (page) => page.AttachedPolicies),
  ]);
  const reads = [
    ...names.map((name) => async () => (await holder.inline(name)).PolicyDocument),
    ...attached.filter(isCustomerManaged).map((policy) => () => managedDocument(client, policy)),
  ];
  const documents = await pMap(reads, (read) => unlessDeleted(read()), FEW_AT_ONCE);
  return documents.flatMap((encoded) => (encoded ? [JSON.parse(decodeURIComponent(encoded))] : []));
}

/** The inline and customer managed policies of a role, or of a user and the user's groups. */
export async function readIamPolicies(client: IAMClient, { kind, name }: IamIdentity): Promise<PolicyDocument[]> {
  if (kind === "role") return policiesHeldBy(client, role(client, name));
  const groups = await listed(paginateListGroupsForUser({ client }, { UserName: name }), (page) => page.Groups);
  const holders = [user(client, name), ...groups.map(({ GroupName }) => group(client, GroupName))];
  return (await pMap(holders, (holder) => policiesHeldBy(client, holder), FEW_AT_ONCE)).flat();
}
