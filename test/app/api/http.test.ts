import { once } from "node:events";
import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { build } from "esbuild";
import { describe, expect, it, vi } from "vitest";
import { connect } from "../../../lib/index.ts";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { suiteFolder, suiteServer } from "../../support/clients.ts";

describe("the HTTP server", () => {
  const folder = suiteFolder();
  const server = suiteServer(() => {
    const consoleDirectory = join(folder(), "console");
    mkdirSync(join(consoleDirectory, "assets"), { recursive: true });
    writeFileSync(join(consoleDirectory, "index.html"), "<title>console</title>");
    writeFileSync(join(consoleDirectory, "assets", "app.js"), "export {};");
    writeFileSync(join(folder(), "outside.txt"), "outside");
    return { consoleDirectory };
  });

  const tokenFor = (...grants) => issueLocalToken(server().runtime.ctx, { subject: "tester", grants, seconds: 600 });
  const post = async (path, body) =>
    fetch(`${server().url}/v1${path}`, {
      method: "POST",
      headers: { authorization: `Bearer ${await tokenFor("acme:owner")}` },
      body,
      duplex: "half",
    });

  it.each([
    ["malformed JSON", "{", 400, "invalid_json"],
    ["invalid UTF-8", Buffer.from('{"id":"\xff"}', "latin1"), 400, "invalid_json"],
    ["a list", "[]", 400, "invalid_input"],
    ["an unknown field", '{"id":"a","di":1}', 400, "invalid_input"],
    ["an oversized body", Buffer.alloc(5 * 2 ** 20, " "), 413, "body_too_large"],
    ["an oversized body of unstated length", Readable.from([Buffer.alloc(5 * 2 ** 20, " ")]), 413, "body_too_large"],
  ])("answers %s with problem details", async (_, body, status, code) => {
    const response = await post("/stores/acme/artifacts/latest", body);

    expect(response.headers.get("content-type")).toBe("application/problem+json");
    expect([response.status, await response.json()]).toMatchObject([status, { status, code, category: "invalid" }]);
  });

  it("stops at the first of a great many wrong items", async () => {
    const response = await post("/stores/acme/preview", JSON.stringify({ roots: { ids: Array(100_000).fill(1) } }));

    expect((await response.json()).detail).toMatch(/^The input is not valid\. roots\.ids\.0: [^;]+$/);
  });

  it("is reached by a client that has only its URL and FORGETGATE_TOKEN", async ({ onTestFinished }) => {
    vi.stubEnv("FORGETGATE_TOKEN", await tokenFor("acme:read"));
    onTestFinished(() => vi.unstubAllEnvs());

    expect((await (await connect(server().url)).whoami()).principal).toMatch(/^p-/);
  });

  it("takes the store from the path, whatever the body says", async () => {
    const items = [{ id: "a", payload: { text: "t" } }];

    const response = await post("/stores/acme/artifacts/save", JSON.stringify({ store: "other", items }));

    expect((await response.json()).references[0].store).toBe("acme");
  });

  it("lists only the caller's stores", async () => {
    const owner = await connect(server().url, { token: server().ownerToken });
    await Promise.all([owner.store("mine").create(), owner.store("theirs").create()]);

    expect(await (await connect(server().url, { token: await tokenFor("mine:hold") })).stores()).toEqual(["mine"]);
  });

  it("serves stored HTML only as an attachment that is never cached", async () => {
    const store = (await connect(server().url, { token: server().ownerToken })).store("acme");
    const reference = await store.save("page", "<script>1</script>", { mediaType: "text/html" });

    const response = await post("/stores/acme/artifacts/download", JSON.stringify({ reference }));

    expect(await response.text()).toBe("<script>1</script>");
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": "attachment",
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
    });
  });

  it("breaks off the download of a damaged payload", async () => {
    const store = (await connect(server().runtime.dir)).store("damaged");
    const payload = Buffer.alloc(3 * 2 ** 20, 1);
    const reference = await store.save("video", payload);
    const content = join(server().runtime.dir, "content");
    const files = readdirSync(content, { recursive: true }).map((name) => join(content, name));
    writeFileSync(
      files.find((file) => statSync(file).size === payload.length),
      payload.fill(2, 0, 1),
    );

    await expect(store.read(reference)).rejects.toMatchObject({ code: "download_interrupted" });
  });

  it("serves the console's files and pages under a strict policy, and nothing beside them", async () => {
    const page = await fetch(`${server().url}/stores/acme/requests`);
    const text = async (path) => (await fetch(server().url + path)).text();

    expect(await page.text()).toBe("<title>console</title>");
    expect(page.headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(await text("/assets/app.js")).toBe("export {};");
    expect(await text("/assets/absent.js")).toContain("route_unknown");
    expect(await text("/v1/absent")).toContain("route_unknown");
    expect(await text("/..%2foutside.txt")).not.toBe("outside");
  });

  it("turns away a request that names another host", async () => {
    const [response] = await once(get(`${server().url}/v1/health`, { headers: { host: "rebound.test" } }), "response");

    expect(response.resume().statusCode).toBe(403);
  });

  it("has no IAM routes, since no gateway stands in front of it", async () => {
    expect((await fetch(`${server().url}/iam/v1/owner/stores`)).status).toBe(404);
  });
});

it("has a fetch transport that bundles for a browser with no package and no Node module", async () => {
  const options = { bundle: true, platform: "browser", write: false, metafile: true } as const;

  const { metafile } = await build({ ...options, entryPoints: ["lib/client/transports/fetch-transport.ts"] });

  expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith("lib/"))).toEqual([]);
});
