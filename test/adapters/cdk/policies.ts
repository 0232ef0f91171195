import { runSimulation } from "@cloud-copilot/iam-simulate";

export const ACCOUNT = "123456789012";
export const REGION = "us-east-1";

const arn = (service, resource) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;

const PSEUDO_PARAMETERS = {
  "AWS::Partition": "aws",
  "AWS::Region": REGION,
  "AWS::AccountId": ACCOUNT,
  "AWS::URLSuffix": "amazonaws.com",
};
const ARN_OF = {
  "AWS::S3::Bucket": (name) => `arn:aws:s3:::${name}`,
  "AWS::IAM::Role": (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`,
  "AWS::IAM::ManagedPolicy": (name) => `arn:aws:iam::${ACCOUNT}:policy/${name}`,
  "AWS::DynamoDB::Table": (name) => arn("dynamodb", `table/${name}`),
  "AWS::SQS::Queue": (url) => arn("sqs", url.split("/").at(-1)),
  "AWS::KMS::Key": (name) => arn("kms", `key/${name}`),
  "AWS::Lambda::Function": (name) => arn("lambda", `function:${name}`),
  "AWS::Logs::LogGroup": (name) => arn("logs", `log-group:${name}:*`),
  "AWS::SecretsManager::Secret": (name) => arn("secretsmanager", `secret:${name}`),
};

/** Asks iam-simulate what a template's roles may do, under their own policies and those of the resources. */
export class TemplatePolicies {
  /** `physicalIds` are those of a deployment. Without them, resources are named after their logical ids. */
  constructor(templates, physicalIds = {}) {
    this.resources = Object.assign({}, ...[templates].flat().map(({ Resources }) => Resources));
    this.outputs = Object.assign({}, ...[templates].flat().map(({ Outputs }) => Outputs));
    this.physicalIds = physicalIds;
  }

  get apiArn() {
    return arn("execute-api", this.nameOf(this.idOf("AWS::ApiGatewayV2::Api", "Api")));
  }

  /** The one resource of a type whose logical id holds this name. */
  idOf(type, name) {
    const ids = this.#ofType(type).filter((id) => id.includes(name.replaceAll("-", "")));
    if (ids.length !== 1) throw new Error(`${ids.length} resources of type ${type} match ${name}.`);
    return ids[0];
  }

  nameOf(id) {
    const { RoleName, UserName } = this.resources[id].Properties ?? {};
    return this.physicalIds[id] ?? RoleName ?? UserName ?? id.toLowerCase();
  }

  arnOf(id) {
    const name = this.nameOf(id);
    return name.startsWith("arn:") ? name : ARN_OF[this.resources[id].Type](name);
  }

  /** `role` is a function's name, or part of another role's logical id. */
  roleIdOf(role) {
    return this.idOf("AWS::IAM::Role", /^[a-z]/.test(role) ? `Functions${role}role` : role);
  }

  /** The inline policies by name, and the ARNs of the managed ones, of a "Role", "User" or "Group". */
  heldBy(kind, name) {
    const attachedTo = (type) =>
      this.#ofType(type).filter((id) => this.resolve(this.#properties(id)[`${kind}s`] ?? []).includes(name));
    const inline = attachedTo("AWS::IAM::Policy").map((id) => this.resolve(this.#properties(id)));
    return {
      inline: Object.fromEntries(inline.map(({ PolicyName, PolicyDocument }) => [PolicyName, PolicyDocument])),
      attached: [
        ...this.resolve(this.#named(kind, name).ManagedPolicyArns ?? []),
        ...attachedTo("AWS::IAM::ManagedPolicy").map((id) => this.arnOf(id)),
      ],
    };
  }

  managedPolicy(policyArn) {
    const id = this.#ofType("AWS::IAM::ManagedPolicy").find((each) => this.arnOf(each) === policyArn);
    return this.resolve(this.#properties(id).PolicyDocument);
  }

  groupsOf(user) {
    return this.resolve(this.#named("User", user).Groups ?? []);
  }

  /** `who` is a role as for `roleIdOf`, or a service such as "apigateway.amazonaws.com". */
  async allows(who, { action, resource, context = {} }) {
    const roleId = who.endsWith(".amazonaws.com") ? undefined : this.roleIdOf(who);
    const principal = roleId ? this.arnOf(roleId) : who;
    const { inline = {}, attached = [] } = roleId ? this.heldBy("Role", this.nameOf(roleId)) : {};
    const identityPolicies = [...Object.values(inline), ...attached.map((each) => this.managedPolicy(each))].map(
      (policy, index) => ({ name: `policy-${index}`, policy }),
    );
    const contextVariables = {
      ...(roleId && { "aws:PrincipalArn": principal }),
      "aws:SecureTransport": "true",
      ...context,
    };
    const response = await runSimulation(
      {
        request: { principal, action, resource: { resource, accountId: ACCOUNT }, contextVariables },
        identityPolicies,
        resourcePolicy: this.#resourcePolicy(resource),
        serviceControlPolicies: [],
        resourceControlPolicies: [],
      },
      {},
    );
    if (response.resultType === "error")
      throw new Error(`${action} on ${resource}: ${JSON.stringify(response.errors)}`);
    return response.overallResult === "Allowed";
  }

  #properties(id) {
    return this.resources[id]?.Properties ?? {};
  }

  #named(kind, name) {
    return this.#properties(this.#ofType(`AWS::IAM::${kind}`).find((id) => this.nameOf(id) === name));
  }

  #ofType(type) {
    return Object.keys(this.resources).filter((id) => this.resources[id].Type === type);
  }

  #resourcePolicy(resource) {
    for (const [id, { Type, Properties }] of Object.entries(this.resources)) {
      if (Type === "AWS::S3::BucketPolicy" && resource.split("/")[0] === this.arnOf(Properties.Bucket.Ref)) {
        return this.resolve(Properties.PolicyDocument);
      }
      const guarded = Type.endsWith("::ResourcePolicy") && (Properties.ResourceArn ?? Properties.SecretId);
      if (guarded && resource === this.resolve(guarded)) {
        return this.resolve(Properties.PolicyDocument ?? Properties.ResourcePolicy);
      }
      const own = Properties?.KeyPolicy ?? Properties?.ResourcePolicy?.PolicyDocument;
      if (own && resource === this.arnOf(id)) return this.resolve(own);
    }
    return undefined;
  }

  resolve(value) {
    if (typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map((item) => this.resolve(item));
    if (value["Fn::Join"]) return this.resolve(value["Fn::Join"][1]).join(value["Fn::Join"][0]);
    if (value["Fn::GetAtt"]) return this.arnOf(value["Fn::GetAtt"][0]);
    if (value["Fn::Sub"]) return value["Fn::Sub"].replace(/\$\{(.+?)\}/g, (_, Ref) => this.resolve({ Ref }));
    if (value["Fn::ImportValue"]) {
      return this.resolve(
        Object.values(this.outputs).find(({ Export }) => Export?.Name === value["Fn::ImportValue"]).Value,
      );
    }
    if (value.Ref in PSEUDO_PARAMETERS) return PSEUDO_PARAMETERS[value.Ref];
    if (value.Ref) {
      const givesArn = /::(Secret|ManagedPolicy)$/.test(this.resources[value.Ref].Type);
      return givesArn ? this.arnOf(value.Ref) : this.nameOf(value.Ref);
    }
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.resolve(item)]));
  }
}
