import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { serve } from "../../lib/adapters/local/serve.ts";
import { parseBaseUrl } from "../../lib/client/transports/http.ts";
import { connect as connectByUrl } from "../../lib/client-entry.ts";
import { connect } from "../../lib/index.ts";
import { suiteFolder } from "../support/clients.ts";
import { openLocal } from "../support/local-home.ts";

describe("forgetgate/client", () => {
  it.each([
    [".forgetgate", {}, "invalid_url"],
    ["example.com/api", { iam: true }, "invalid_url"],
    ["", {}, "target_missing"],
    ["http://example.com", {}, "insecure_url"],
    ["https://example.com", { iam: true, token: "t" }, "two_credentials"],
  ])("refuses %j with %j", async (target, options, code) => {
    await expect(connectByUrl(target, options)).rejects.toMatchObject({ code });
  });

  it("has every export of the main entry", async () => {
    const [light, main] = await Promise.all([import("../../lib/client-entry.ts"), import("../../lib/index.ts")]);
    expect(Object.keys(light).sort()).toEqual(Object.keys(main).sort());
  });
});

describe("connecting to a folder", () => {
  const folder = suiteFolder();

  it("shares it between clients of one process until the last one closes", async () => {
    const [first, second] = await Promise.all([connect(folder()), connect(folder())]);
    const saved = await first.store("acme").save("note", "n");
    await first.close();

    expect((await second.store("acme").read(saved)).text()).toBe("n");
    await expect(first.stores()).rejects.toMatchObject({ code: "client_closed" });
    await second.close();
  });

  it("goes through the folder's server, and fails clearly once that has stopped", async () => {
    const server = await serve(folder());
    const client = await connect(folder());

    expect(await client.whoami()).toMatchObject({ principal: "local-owner" });
    await expect(serve(folder())).rejects.toMatchObject({ code: "already_served" });
    await server.close();
    await expect(client.withOptions({ retries: 1 }).whoami()).rejects.toMatchObject({ code: "unreachable" });
  });

  it("waits for an owner that is not a server, whatever address a dead server left", async () => {
    const owner = await openLocal(folder());
    const dead = { version: 1, pid: 2 ** 30, url: "unused", secret: "unused" };
    await writeFile(join(folder(), "server.json"), JSON.stringify(dead));
    let waited = false;

    const client = await connect(folder(), {
      onWait: () => {
        waited = true;
        owner.close();
      },
    });

    expect([waited, await client.stores()]).toEqual([true, expect.any(Array)]);
    await client.close();
  });

  it("limits a client to the roles of its token", async () => {
    const owner = await connect(folder());
    const reader = await connect(folder(), { token: await owner.issueToken({ subject: "r", grants: ["acme:read"] }) });

    await expect(reader.store("acme").save("note", "n")).rejects.toMatchObject({ code: "role_missing" });
    await Promise.all([owner.close(), reader.close()]);
  });
});

describe("a URL", () => {
  it.each(["https://api.example.test", "http://127.0.0.1:1", "http://localhost:1", "http://[::1]:1"])(
    "can be %s",
    (url) => expect(parseBaseUrl(url).origin).toBe(url),
  );

  it.each(["http://api.example.test", "http://127.0.0.1.example.test", "ftp://localhost"])("cannot be %s", (url) => {
    expect(() => parseBaseUrl(url)).toThrow("neither https nor on this machine");
  });
});

describe("a call over HTTP", () => {
  it("measures its body in bytes, and does not send one that is too large", async () => {
    const asked = [];
    const paths = { "/v1/stores/{store}/artifacts/latest": { post: { operationId: "latest", "x-access": ["read"] } } };
    const server = createServer((request, response) => {
      asked.push(request.url);
      request
        .resume()
        .on("end", () => response.setHeader("content-type", "application/json").end(JSON.stringify({ paths })));
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const client = await connect(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, { token: "unused" });

    await expect(client.store("acme").latest("語".repeat(2 ** 21))).rejects.toMatchObject({ code: "body_too_large" });
    expect(asked).toEqual(["/openapi.json"]);
  });
});
