import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";
import { ACCOUNT } from "../adapters/cdk/policies.ts";

const INVOCATION = /^\/2015-03-31\/functions\/([^/]+)\/invocations$/;
const CREDENTIAL = /([\w-]+)\/\d+\/[\w-]+\/([\w-]+)\/aws4_request/;

/**
 * One loopback address in front of moto. It plays the two services that moto cannot, Lambda and API Gateway, and
 * records every other call on its way through. An access key is the name of its role, and no signature is checked.
 */
export class Endpoint {
  calls = [];
  /** Given a step's event, returns an error to report in place of running it. */
  fault = undefined;
  #server = createServer((request, response) => {
    this.#answer(request, response).catch((error) => response.writeHead(500).end(error.stack));
  });

  constructor(runtime) {
    this.runtime = runtime;
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.port = this.#server.address().port;
    this.url = `http://127.0.0.1:${this.port}`;
  }

  connect(motoUrl, policies) {
    this.motoUrl = motoUrl;
    this.policies = policies;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  async #answer(request, response) {
    const { method, headers } = request;
    const url = new URL(request.url, this.url);
    const [, caller, service] =
      CREDENTIAL.exec(headers.authorization ?? url.searchParams.get("X-Amz-Credential") ?? "") ?? [];
    const operation = headers["x-amz-target"]?.split(".").at(-1);
    const call = { caller, service, operation, method, url, headers, body: await buffer(request) };

    const [, functionName] = INVOCATION.exec(url.pathname) ?? [];
    if (functionName) return this.#lambda(decodeURIComponent(functionName), JSON.parse(call.body), response);
    if (!service || service === "execute-api") return this.#apiGateway(call, response);
    this.calls.push(call);
    forward(this.motoUrl + request.url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    )
      .on("error", () => response.destroy())
      .end(call.body);
  }

  async #lambda(name, event, response) {
    const fault = this.fault?.(event);
    const { result = null, error } = fault ? { error: fault } : await this.runtime.invoke(name, event);
    response.writeHead(200, error && { "x-amz-function-error": "Unhandled" }).end(JSON.stringify(error ?? result));
  }

  #signer(caller) {
    const roleName = this.policies.nameOf(this.policies.roleIdOf(caller));
    return { userId: `${caller}:session`, userArn: `arn:aws:sts::${ACCOUNT}:assumed-role/${roleName}/session` };
  }

  async #apiGateway({ caller, method, url, headers, body }, response) {
    const path = url.pathname;
    const needsIam = path.startsWith("/iam/");
    if (needsIam) {
      const resource = `${this.policies.apiArn}/$default/${method}${path}`;
      if (!caller || !(await this.policies.allows(caller, { action: "execute-api:Invoke", resource }))) {
        return response.writeHead(403, { "content-type": "application/json" }).end('{"message":"Forbidden"}');
      }
    }
    const { result, error } = await this.runtime.invoke("api", {
      version: "2.0",
      routeKey: needsIam ? "ANY /iam/{proxy+}" : "$default",
      rawPath: path,
      rawQueryString: url.search.slice(1),
      headers,
      body: body.toString("base64"),
      isBase64Encoded: true,
      requestContext: {
        domainName: url.host,
        http: { method, path },
        authorizer: needsIam ? { iam: this.#signer(caller) } : undefined,
      },
    });
    if (error) return response.writeHead(500).end('{"message":"Internal Server Error"}');
    response
      .writeHead(result.statusCode, result.headers)
      .end(Buffer.from(result.body, result.isBase64Encoded ? "base64" : "utf8"));
  }
}
