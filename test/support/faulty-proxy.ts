import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  /** Reads the request's body, which `forward` can then send although the client has gone. */
  received(): Promise<Buffer>;
  /** Sends the request on, and gives the server's answer without passing it back. It can be called again later. */
  forward(): Promise<{ status: number; headers: object; body: Buffer }>;
  /** Forwards, and passes the answer back. */
  relay(): Promise<void>;
}

export type Fault = (exchange: Exchange) => unknown;

export const cutBefore: Fault = ({ response }) => response.destroy();
export const loseAnswer: Fault = async ({ forward, response }) => (await forward()) && response.destroy();
export const silence: Fault = () => {};
export const answer =
  (status: number, headers = {}, body = ""): Fault =>
  ({ response }) =>
    response.writeHead(status, headers).end(body);
export const problem = (code: string, status = 500, category = "failed"): Fault =>
  answer(status, { "content-type": "application/problem+json" }, JSON.stringify({ category, code, detail: code }));

/** Passes half of the answer back, and then goes silent or breaks the connection. */
export const halfAnswer =
  (then: "silence" | "cut"): Fault =>
  async ({ forward, response }) => {
    const { status, headers, body } = await forward();
    response.writeHead(status, headers).write(body.subarray(0, body.length / 2), () => {
      if (then === "cut") response.destroy();
    });
  };

/** A proxy on loopback, for one test, in front of a server on loopback. */
export async function faultyProxy(target: string) {
  const seen: { path: string; key: string | undefined }[] = [];
  const planned: { path: RegExp; fault: Fault }[] = [];
  const server = createServer(async (incoming, response) => {
    const { url: path = "", method, headers } = incoming;
    seen.push({ path, key: headers["idempotency-key"] });
    let sent: Promise<Buffer> | undefined;
    const received = () => {
      sent ??= buffer(incoming);
      return sent;
    };
    const forward = async () => {
      const body = await received();
      const reply: IncomingMessage = await new Promise((resolve, reject) =>
        request(target + path, { method, headers, agent: false }, resolve)
          .on("error", reject)
          .end(body),
      );
      return { status: reply.statusCode, headers: reply.headers, body: await buffer(reply) };
    };
    const relay = async () => {
      const { status, headers, body } = await forward();
      response.writeHead(status, headers).end(body);
    };
    const index = planned.findIndex((each) => each.path.test(path));
    const fault = index < 0 ? relay : planned.splice(index, 1)[0].fault;
    await Promise.resolve(fault({ request: incoming, response, received, forward, relay })).catch(() =>
      response.destroy(),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Each fault meets one request whose path matches, in order. */
    plan: (path: RegExp, ...faults: Fault[]) => void planned.push(...faults.map((fault) => ({ path, fault }))),
    /** The idempotency key of each request so far whose path matches. */
    keys: (path: RegExp) => seen.filter((each) => path.test(each.path)).map(({ key }) => key),
  };
}
