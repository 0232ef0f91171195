import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { serialize } from "node:v8";
import { build } from "esbuild";
import { extractText } from "unpdf";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ALPHABETS, CJK } from "../../lib/features/pdf/font-families.ts";
import { condaEnvironment, TOOLS_DIR } from "../../scripts/conda.ts";
import { LANGGRAPH_OUTPUT, LANGGRAPH_PROGRAMS } from "../docs/langgraph-page.ts";
import { full, SCRIPTS } from "../features/pdf/samples.ts";
import { CDK_APP, ERASE, program, SEAL, SIGN, SIGN_WITH_KEYS, TRANSFER, TYPED, TYPED_LANGGRAPH } from "./programs.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const { devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const scratch = mkdtempSync(join(tmpdir(), "forgetgate-package-"));
afterAll(() => rmSync(scratch, { recursive: true }));

// `npm run` exports settings that would point a nested npm back at this checkout.
const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|FORGETGATE_|NODE_ENV|NODE_PATH)/.test(name)),
);
const run = (program, args, cwd, env = userEnv) => promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 });
const withVersion = (name) => `${name}@${devDependencies[name]}`;

function envFor(major) {
  const bin = process.versions.node.startsWith(`${major}.`)
    ? dirname(process.execPath)
    : join(condaEnvironment(join(TOOLS_DIR, `node${major}`), [`nodejs=${major}`], ["node"]), "bin");
  return { ...userEnv, PATH: `${bin}${delimiter}${userEnv.PATH}` };
}

const SOURCES = {
  async "npm pack"() {
    await run("npm", ["pack", "--pack-destination", scratch], ROOT);
    const { name, version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    return join(scratch, `${name}-${version}.tgz`);
  },
  "a git URL": async () => `git+${pathToFileURL(ROOT)}`,
};

const ENTRIES = ["forgetgate", "forgetgate/client"];
const WITHOUT_SDK = { external: ["@aws-sdk/*"] };
const PROFILES = "[app]\naws_access_key_id=FROMFILE\naws_secret_access_key=dummy\n";
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));

async function expectEveryScript(base64) {
  const pdf = Buffer.from(base64, "base64");
  for (const family of [...ALPHABETS, CJK.chinese, CJK.japanese, CJK.korean, "noto-emoji"]) {
    expect(pdf.includes(`+${family}-`), family).toBe(true);
  }
  const { text } = await extractText(new Uint8Array(pdf), { mergePages: true });
  expect(text).toContain(SCRIPTS.greek);
  expect(text).not.toContain("[U+");
}

/** Stands in for API Gateway. Its one store is named after the key that signed the call. */
async function startGateway() {
  const paths = { "/v1/stores": { get: { operationId: "listStores", "x-access": "authenticated" } } };
  const server = createServer(({ url, headers }, response) => {
    const key = /^AWS4-HMAC-SHA256 Credential=(\w+)\/\d+\/eu-west-1\/execute-api\//.exec(headers.authorization)?.[1];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(url === "/openapi.json" ? { paths } : { stores: [key] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

describe.each(Object.keys(SOURCES))("the package, installed from %s", (source) => {
  const project = join(scratch, source.replaceAll(" ", "-"));
  const installed = join(project, "node_modules", "forgetgate");
  const bin = join(project, "node_modules", ".bin", "forgetgate");
  /** Nothing is installed here or above. */
  const elsewhere = `${project}-elsewhere`;
  let installedBytes: number;

  const write = (file, text) => {
    writeFileSync(join(project, file), text);
    return join(project, file);
  };
  const compile = (file, text, options = ["--module", "nodenext"]) =>
    run(
      join(ROOT, "node_modules", ".bin", "tsc"),
      ["--strict", "--target", "es2023", "--types", "node", ...options, write(file, text)],
      project,
    ).catch((error) => expect.fail(error.stdout));
  const bundled = async (text, format, folder, options = {}) => {
    const outfile = join(folder, format === "cjs" ? "bundle.cjs" : "bundle.mjs");
    const stdin = { contents: text, resolveDir: project };
    const { warnings } = await build({
      stdin,
      outfile,
      format,
      bundle: true,
      platform: "node",
      minify: true,
      ...options,
    });
    expect(warnings).toEqual([]);
    return outfile;
  };
  const startServer = async (env = userEnv) => {
    const home = mkdtempSync(join(project, "served-"));
    const server = spawn(bin, ["serve", "--home", home, "--port", "0", "--json"], { cwd: project, env });
    const [line] = await once(createInterface(server.stdout), "line");
    const { url, signIn } = JSON.parse(line);
    const close = async () => void (server.kill() && (await once(server, "close")));
    return { url, token: signIn.split("#token=")[1], close };
  };

  beforeAll(async () => {
    for (const folder of [project, elsewhere]) mkdirSync(folder);
    write("package.json", JSON.stringify({ private: true, type: "module" }));
    await run("npm", ["install", await SOURCES[source]()], project);
    const onDisk = (file) => Math.ceil(lstatSync(file).size / 4096) * 4096;
    installedBytes = filesIn(join(project, "node_modules")).reduce((sum, file) => sum + onDisk(file), 0);
    await run("npm", ["install", withVersion("@types/node")], project);
  });

  it("takes less than 70 MB", () => {
    expect(installedBytes).toBeLessThan(70e6);
  });

  it("passes publint", async () => {
    const publint = join(ROOT, "node_modules", ".bin", "publint");
    const { stdout } = await run(publint, ["run", installed, "--pack", "false", "--strict"], project);
    expect(stdout).toContain("All good");
  });

  it("has the licences of the libraries and fonts that it bundles", () => {
    const read = (file) => readFileSync(join(installed, "dist", file), "utf8");
    for (const file of ["licenses.md", "lambdas/licenses.md"]) {
      for (const name of ["zod", "pdfkit", "@aws-sdk/client-s3"]) expect(read(file)).toContain(`## ${name} `);
      expect(read(file)).toContain("Permission is hereby granted");
    }
    expect(read("console/licenses.md")).toContain("react");
    expect(read("lambdas/fonts/noto-sans/LICENSE")).toMatch(/Open Font License/i);
  });

  it("has every page and image that its README leads to", () => {
    const reached = new Set([join(installed, "README.md")]);
    for (const file of reached) {
      if (!file.endsWith(".md") || !existsSync(file)) continue;
      for (const [, target] of readFileSync(file, "utf8").matchAll(/\]\((?![a-z]+:)([^)#\s]+)/g)) {
        reached.add(join(dirname(file), target));
      }
    }
    expect(reached).toContain(join(installed, "docs", "images", "preview.png"));
    expect([...reached].filter((file) => !existsSync(file))).toEqual([]);
  });

  it.each([
    ["typed.mts", ["--module", "nodenext"]],
    ["typed.cts", ["--module", "nodenext"]],
    ["typed.ts", ["--module", "preserve", "--moduleResolution", "bundler"]],
  ])("has whole types for %s, with its declarations checked too", async (file, options) => {
    expect((await compile(file, TYPED, ["--noEmit", ...options])).stdout).toBe("");
  });

  it.each(["esm", "cjs"])("keeps forgetgate/client under 300 KB in %s, the AWS SDK aside", async (format) => {
    const file = await bundled('export * from "forgetgate/client";', format, elsewhere, WITHOUT_SDK);
    expect(lstatSync(file).size).toBeLessThan(300_000);
  });

  it("refuses a folder in forgetgate/client, with an error that both entries know", async () => {
    const text = `import { hasCode } from "forgetgate"; import { connect } from "forgetgate/client";
      await connect("refused").catch((error) => console.log(hasCode(error, "invalid_url"), error.next));`;
    const { stdout } = await run("node", [write("refused.js", text)], project);
    expect(stdout).toMatch(/^true .*import connect from "forgetgate"/);
    expect(existsSync(join(project, "refused"))).toBe(false);
  });

  it("seals a PDF in every script from the Lambda bundle alone", async () => {
    cpSync(join(installed, "dist", "lambdas"), join(elsewhere, "task"), { recursive: true });
    writeFileSync(join(elsewhere, "input"), serialize(full));
    const chunk = readdirSync(join(elsewhere, "task")).find((name) => name.startsWith("render-"));
    const text = `import("./task/${chunk}").then(async ({ renderSealedPdf }) =>
      console.log((await renderSealedPdf(v8.deserialize(fs.readFileSync("input")))).toString("base64")))`;
    await expectEveryScript((await run("node", ["--eval", text], elsewhere)).stdout);
  });

  describe.each([20, 24])("on Node %i, without aws-cdk-lib", (major) => {
    let env: NodeJS.ProcessEnv;
    let server: Awaited<ReturnType<typeof startServer>>;
    let gateway: Awaited<ReturnType<typeof startGateway>>;
    const output = async (file, target, more = {}) => {
      const { stdout, stderr } = await run("node", [file, target], dirname(file), { ...env, ...more });
      expect(stderr).toBe("");
      return stdout;
    };
    const awsSettings = () => ({
      AWS_REGION: "eu-west-1",
      AWS_ENDPOINT_URL: gateway.url,
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONFIG_FILE: write("empty.ini", ""),
      AWS_SHARED_CREDENTIALS_FILE: write("profiles.ini", PROFILES),
      AWS_PROFILE: undefined,
      AWS_ACCESS_KEY_ID: undefined,
      AWS_SECRET_ACCESS_KEY: undefined,
    });
    const newFolder = () => mkdtempSync(join(project, "data-"));

    beforeAll(async () => {
      env = envFor(major);
      expect((await run("node", ["--version"], project, env)).stdout).toMatch(`v${major}.`);
      expect(existsSync(join(project, "node_modules", "aws-cdk-lib"))).toBe(false);
      [server, gateway] = await Promise.all([startServer(env), startGateway()]);
      return () => Promise.all([server.close(), gateway.close()]);
    });

    it("runs the demo with no warning", async () => {
      const { stdout, stderr } = await run(bin, ["demo"], project, env);
      expect(stdout).toMatch(/retired/);
      expect(stderr).not.toMatch(/warning/i);
    });

    it("serves the API and the console", async () => {
      const { url, token } = server;
      const [, script] = /<script[^>]+src="([^"]+)"/.exec(await (await fetch(url)).text());
      expect((await fetch(new URL(script, url))).headers.get("content-type")).toMatch("javascript");
      expect((await fetch(`${url}/v1/stores`)).status).toBe(401);
      expect((await fetch(`${url}/v1/stores`, { headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
    });

    /** Each gives the file to run. A bundle is written to the folder that is given. */
    const LOADERS = {
      import: async (entry, body) => write("plain.mjs", program(entry, body)),
      require: async (entry, body) => write("plain.cjs", program(entry, body, "require")),
      "an ESM bundle": (entry, body, folder) => bundled(program(entry, body), "esm", folder),
      "a CommonJS bundle": (entry, body, folder) => bundled(program(entry, body, "require"), "cjs", folder),
    };

    describe.each(Object.entries(LOADERS))("loaded by %s", (_, load) => {
      it.each(ENTRIES)("erases by URL with %s", async (entry) => {
        const file = await load(entry, ERASE, elsewhere);
        expect(await output(file, server.url, { FORGETGATE_TOKEN: server.token })).toBe("kept\n");
      });

      it.each(ENTRIES)("signs with the default AWS credentials with %s", async (entry) => {
        const aws = awsSettings();
        const file = await load(entry, SIGN, elsewhere);
        const keys = { AWS_ACCESS_KEY_ID: "FROMENV", AWS_SECRET_ACCESS_KEY: "dummy" };
        expect(await output(file, gateway.url, { ...aws, ...keys })).toBe("FROMENV\n");
        expect(await output(file, gateway.url, { ...aws, AWS_PROFILE: "app" })).toBe("FROMFILE\n");
      });

      it("erases in a folder", async () => {
        expect(await output(await load("forgetgate", ERASE, project), newFolder())).toBe("kept\n");
      });

      it("seals a PDF in every script", async () => {
        await expectEveryScript(await output(await load("forgetgate", SEAL, project), newFolder()));
      });
    });

    describe.each(["esm", "cjs"])("bundled in %s with the AWS SDK external", (format) => {
      const load = (body, folder) => bundled(program("forgetgate/client", body), format, folder, WITHOUT_SDK);

      it("needs no SDK for a token", async () => {
        const file = await load(ERASE, elsewhere);
        expect(await output(file, server.url, { FORGETGATE_TOKEN: server.token })).toBe("kept\n");
      });

      it("needs no SDK to sign with credentials that it is given", async () => {
        expect(await output(await load(SIGN_WITH_KEYS, elsewhere), gateway.url, awsSettings())).toBe("GIVEN\n");
      });

      it("takes the default credentials from the SDK that is installed beside it", async () => {
        const folder = mkdtempSync(join(scratch, "with-sdk-"));
        symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
        const aws = { ...awsSettings(), AWS_PROFILE: "app" };
        expect(await output(await load(SIGN, folder), gateway.url, aws)).toBe("FROMFILE\n");
      });
    });

    it.each(["esm", "cjs"])("exports and imports by URL from a bundle in %s", async (format) => {
      const file = await bundled(program("forgetgate/client", TRANSFER), format, elsewhere);
      expect(await output(file, server.url, { FORGETGATE_TOKEN: server.token })).toBe("note/7\n");
    });

    it.each(["esm", "cjs"])("says what a folder needs when a bundle in %s runs without the package", async (format) => {
      const file = await bundled(program("forgetgate", ERASE), format, elsewhere);
      expect(await output(file, "data")).toMatch(/^package_missing .* Install forgetgate/);
    });
  });

  describe("with LangGraph", () => {
    beforeAll(async () => {
      expect(existsSync(join(project, "node_modules", "@langchain"))).toBe(false);
      const names = ["@langchain/langgraph", "@langchain/langgraph-checkpoint", "@langchain/core"];
      await run("npm", ["install", ...names.map(withVersion)], project);
    });

    it.each(Object.entries(LANGGRAPH_PROGRAMS))("runs the code of its page as %s", async (file, text) => {
      const { stdout } = await run("node", [write(file, text)], mkdtempSync(join(project, "graph-")));
      expect(stdout).toBe(LANGGRAPH_OUTPUT);
    });

    it("has types that a graph accepts", async () => {
      const options = ["--noEmit", "--module", "nodenext", "--skipLibCheck"];
      expect((await compile("graph.mts", TYPED_LANGGRAPH, options)).stdout).toBe("");
    });
  });

  describe("with aws-cdk-lib", () => {
    beforeAll(async () => {
      await run("npm", ["install", withVersion("aws-cdk-lib"), withVersion("constructs")], project);
      await compile("app.ts", CDK_APP, ["--module", "nodenext", "--skipLibCheck"]);
    });

    it.each([20, 24])("synthesizes the construct on Node %i", async (major) => {
      const { stdout } = await run("node", ["app.js", `cdk-${major}.out`], project, envFor(major));
      expect(stdout).toMatch("AWS::StepFunctions::StateMachine");
    });
  });
});
