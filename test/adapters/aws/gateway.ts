import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { Sha256 } from "@aws-crypto/sha256-js";
import { SignatureV4 } from "@smithy/signature-v4";
import { grantResources, NO_ROLE } from "../../../lib/kernel/access/iam-paths.ts";
import { parseGrant } from "../../../lib/kernel/access/roles.ts";

export const REGION = "eu-west-1";
const ACCOUNT = "123456789012";
export const API_ARN = `arn:aws:execute-api:${REGION}:${ACCOUNT}:a1b2c3`;
export const credentialsOf = (name: string) => ({ accessKeyId: name, secretAccessKey: `${name}-dummy` });

export const signerNamed = (role: string, session = "person@example.test") => ({
  userId: `AROA${role}:${session}`,
  userArn: `arn:aws:sts::${ACCOUNT}:assumed-role/${role}/${session}`,
});

export const policyAllowing = (Resource) => ({
  Statement: [{ Effect: "Allow", Action: "execute-api:Invoke", Resource }],
});

/** The resources that the construct allows for grants given as `STORE:ROLE`. */
export const granting = (...grants: string[]) => [
  ...grants.map(parseGrant).flatMap(({ role, store }) => grantResources(API_ARN, role, store)),
  ...grantResources(API_ARN, NO_ROLE),
];

/** The handler's view of an account. `policies` maps a role's name to the resources that it may invoke. */
export const iamOf = (policies: Record<string, string[]>) => ({
  apiArn: API_ARN,
  policiesOf: async ({ name }) => [policyAllowing(policies[name])],
});

export async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

export function gatewayEvent(method: string, target: string, { headers = {}, body = "", ...signer } = {}) {
  const [rawPath, rawQueryString = ""] = target.split("?");
  const requestContext = {
    domainName: "api.test",
    http: { method },
    authorizer: signer.userId ? { iam: signer } : undefined,
  };
  return { version: "2.0", rawPath, rawQueryString, headers, body, isBase64Encoded: false, requestContext };
}

/** The access key that signed what arrived, if the signature is right. */
async function signerOf(request, body: Buffer): Promise<string | undefined> {
  const [, name, signed] = /Credential=(\w+)\/.*SignedHeaders=([^,]+)/.exec(request.headers.authorization ?? "") ?? [];
  if (!name) return undefined;
  const { pathname: path, searchParams } = new URL(request.url, "http://api.test");
  const headers = Object.fromEntries(signed.split(";").map((header) => [header, request.headers[header]]));
  const signingDate = new Date(headers["x-amz-date"].replace(/(....)(..)(..T..)(..)(..Z)/, "$1-$2-$3:$4:$5"));
  const settings = { service: "execute-api", region: REGION, sha256: Sha256, applyChecksum: false };
  const again = await new SignatureV4({ ...settings, credentials: credentialsOf(name) }).sign(
    { method: request.method, path, query: Object.fromEntries(searchParams), headers, body },
    { signingDate },
  );
  return again.headers.authorization === request.headers.authorization ? name : undefined;
}

/** A stand-in for an HTTP API on loopback. An access key is the name of its role in `policies`. */
export function startGateway(handler, policies: Record<string, string[]>) {
  return listen(async (request, response) => {
    const body = await buffer(request);
    const [path] = request.url.split("?");
    const signer = path.startsWith("/iam/") ? await signerOf(request, body) : undefined;
    const resource = `${API_ARN}/$default/${request.method}${path}`;
    const allows = (pattern) => new RegExp(`^${pattern.replace("$", "\\$").replaceAll("*", ".*")}$`).test(resource);
    if (path.startsWith("/iam/") && !policies[signer]?.some(allows)) {
      return response.writeHead(403, { "content-type": "application/json" }).end('{"message":"Forbidden"}');
    }
    const isBase64Encoded = request.headers["content-type"] === "application/octet-stream";
    const fields = {
      headers: request.headers,
      body: body.toString(isBase64Encoded ? "base64" : "utf8"),
      ...(signer && signerNamed(signer)),
    };
    const result = await handler({ ...gatewayEvent(request.method, request.url, fields), isBase64Encoded });
    response.writeHead(result.statusCode, result.headers);
    response.end(Buffer.from(result.body, result.isBase64Encoded ? "base64" : "utf8"));
  });
}

/** Gives an object store links, as S3 has, which a loopback server honours. */
export async function addLinks(objects) {
  const transfers: string[] = [];
  const server = await listen(async (request, response) => {
    const key = request.url.slice(1);
    transfers.push(request.method);
    if (request.method === "GET") return response.end(await objects.get(key));
    await objects.putStream(key, request, Number(request.headers["content-length"]));
    response.end();
  });
  objects.presign = async ({ key }) => ({ url: `${server.url}/${key}`, headers: {} });
  return { ...server, transfers };
}
