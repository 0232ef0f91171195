import { ACCOUNT, REGION } from "../adapters/cdk/policies.ts";

/** The permissions that one S3 request needs. */
function s3Requests({ method, url, headers, body }) {
  const [, bucket, key] = /^\/([^/]+)\/?(.*)$/.exec(url.pathname);
  const bucketArn = `arn:aws:s3:::${bucket}`;
  const has = (parameter) => url.searchParams.has(parameter);
  if (has("delete")) {
    return [...body.toString().matchAll(/<Object>(.*?)<\/Object>/g)].map(([, object]) => ({
      action: object.includes("<VersionId>") ? "s3:DeleteObjectVersion" : "s3:DeleteObject",
      resource: `${bucketArn}/${/<Key>(.*?)</.exec(object)[1]}`,
    }));
  }
  if (key === "" && method === "GET") {
    const listing = has("versions")
      ? "ListBucketVersions"
      : has("uploads")
        ? "ListBucketMultipartUploads"
        : "ListBucket";
    return [{ action: `s3:${listing}`, resource: bucketArn }];
  }
  const resource = `${bucketArn}/${key}`;
  // An absent key is a 404 only to those who may list.
  const reading = (arn) => [
    { action: "s3:GetObject", resource: arn },
    { action: "s3:ListBucket", resource: arn.split("/")[0] },
  ];
  if (method === "GET" || method === "HEAD") return reading(resource);
  if (method === "DELETE" && has("uploadId")) return [{ action: "s3:AbortMultipartUpload", resource }];
  if (method !== "PUT" || key === "") throw new Error(`No permission is known for ${method} ${url.pathname}`);
  const { "if-none-match": ifNoneMatch, "x-amz-copy-source": source } = headers;
  return [
    { action: "s3:PutObject", resource, context: ifNoneMatch ? { "s3:if-none-match": ifNoneMatch } : {} },
    ...(source ? reading(`arn:aws:s3:::${source}`) : []),
    ...(source && headers["x-amz-object-annotation-directive"] !== "EXCLUDE"
      ? [{ action: "s3:PutObjectAnnotation", resource }]
      : []),
  ];
}

function iamReadRequest({ body }) {
  const { Action, PolicyArn, RoleName, UserName, GroupName } = Object.fromEntries(new URLSearchParams(String(body)));
  const holder = RoleName ? `role/${RoleName}` : UserName ? `user/${UserName}` : `group/${GroupName}`;
  return { action: `iam:${Action}`, resource: PolicyArn ?? `arn:aws:iam::${ACCOUNT}:${holder}` };
}

/** What IAM would be asked about a recorded SDK call. */
export function iamRequests(call) {
  if (call.service === "s3") return s3Requests(call);
  if (call.service === "iam") return [iamReadRequest(call)];
  const input = JSON.parse(call.body.toString());
  const resources = {
    dynamodb: () => [`arn:aws:dynamodb:${REGION}:${ACCOUNT}:table/${input.TableName}`],
    kms: () => [input.KeyId],
    secretsmanager: () => [input.SecretId],
    sqs: () => [`arn:aws:sqs:${REGION}:${ACCOUNT}:${input.QueueUrl.split("/").at(-1)}`],
    events: () => input.Entries.map((entry) => entry.EventBusName),
    states: () => [input.stateMachineArn ?? input.executionArn ?? "*"],
  }[call.service]();
  const partition = (input.Item ?? input.Key)?.pk.S;
  const context = partition ? { "dynamodb:LeadingKeys": [partition] } : {};
  return resources.map((resource) => ({ action: `${call.service}:${call.operation}`, resource, context }));
}
