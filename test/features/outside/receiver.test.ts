import { createHmac, randomBytes } from "node:crypto";
import { describe, expect, it } from "vitest";
import { purgeReceiver } from "../../../lib/client/purge-receiver.ts";
import { listen } from "./destination.ts";

const key = randomBytes(32);
const secret = `whsec_${key.toString("base64")}`;
const data = { format: 1, store: "s", generation: 2, page: 1, pages: 1, keys: ["a"] };
const event = JSON.stringify({ type: "forgetgate.purge", data });

/** Signed by the words of the specification, without the library. */
function signed(body: string, { age = 0, signingKey = key } = {}) {
  const time = Math.floor(Date.now() / 1000) - age;
  const signature = createHmac("sha256", signingKey).update(`id.${time}.${body}`).digest("base64");
  const headers = { "webhook-id": "id", "webhook-timestamp": `${time}`, "webhook-signature": `v1,${signature}` };
  return { method: "POST", headers, body };
}

describe.each(["fetch", "listener"])("the receiver's %s", (kind) => {
  async function deliver(call: RequestInit, onPurge = () => {}) {
    const purges = [];
    const errors = [];
    const receiver = purgeReceiver({
      secret,
      onPurge: async (purge) => [onPurge(), purges.push(purge)],
      onError: (error) => errors.push(error.message),
    });
    const { url } = await listen(receiver.listener);
    const { status } = await (kind === "fetch" ? receiver.fetch(new Request(url, call)) : fetch(url, call));
    return { status, purges, errors };
  }

  it("acknowledges a signed call once it is carried out", async () => {
    expect(await deliver(signed(event))).toEqual({ status: 204, purges: [data], errors: [] });
  });

  it("does not acknowledge a purge that failed", async () => {
    const fail = () => {
      throw new Error("The index is down.");
    };

    expect(await deliver(signed(event), fail)).toEqual({ status: 500, purges: [], errors: ["The index is down."] });
  });

  it.each([
    ["no signature", () => ({ method: "POST", body: event }), 401],
    ["another secret", () => signed(event, { signingKey: randomBytes(32) }), 401],
    ["a changed body", () => ({ ...signed(event), body: event.replace('"a"', '"b"') }), 401],
    ["an old time", () => signed(event, { age: 600 }), 401],
    ["a future time", () => signed(event, { age: -600 }), 401],
    ["a newer format", () => signed(event.replace('"format":1', '"format":2')), 400],
    ["a body that is too large", () => signed(event.padEnd(1_100_000)), 413],
    ["another method", () => ({ method: "GET" }), 405],
  ])("refuses %s", async (_name, call, status) => {
    expect(await deliver(call())).toEqual({ status, purges: [], errors: [] });
  });
});

it.each([undefined, "", "whsec_"])("refuses to make a receiver with the secret %j", (secret) => {
  expect(() => purgeReceiver({ secret, onPurge() {} })).toThrow(/whole secret/);
});
