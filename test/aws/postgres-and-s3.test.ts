import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import {
  CreateBucketCommand,
  DeleteObjectCommand,
  ListObjectVersionsCommand,
  PutBucketVersioningCommand,
  S3Client,
} from "@aws-sdk/client-s3";
import { Webhook } from "standardwebhooks";
import { expect, it, onTestFinished } from "vitest";
import { s3ClientConfig } from "../../lib/adapters/aws/clients.ts";
import { serve } from "../../lib/adapters/local/serve.ts";
import { collect } from "../../lib/client/calls/pages.ts";
import { connect, verifyReceipt, verifyRestoreStatement } from "../../lib/index.ts";
import { freePort, startMinio } from "../../scripts/emulators.ts";
import { withPostgres } from "../../scripts/postgres.ts";
import { suiteFolder } from "../support/clients.ts";

const EXAMPLE = "examples/postgres-and-s3";
const Bucket = "shop";
/** The store has data of Ada and of Cy. Bo is in the database alone, and types his address in his own way. */
const [ADA, BO, CY, DI] = ["ada@example.com", "Bo@Example.com", "cy@example.com", "di@example.com"];

const folder = suiteFolder();

const output = async (program, args, env) => (await promisify(execFile)(program, args, { env })).stdout;
const script = (name) => ["--import", "tsx", join(EXAMPLE, name)];

async function listening(program, args, env) {
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  onTestFinished(() => void child.kill());
  let errors = "";
  child.stderr.on("data", (text) => {
    errors += text;
  });
  await Promise.race([once(child.stdout, "data"), once(child, "close").then(() => Promise.reject(new Error(errors)))]);
}

async function versionedBucket() {
  const { env, region, credentials, stop } = await startMinio();
  onTestFinished(stop);
  const s3 = new S3Client({ ...s3ClientConfig({ env }), region, credentials });
  await s3.send(new CreateBucketCommand({ Bucket }));
  await s3.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: "Enabled" } }));
  async function owners() {
    const { Versions = [], DeleteMarkers = [] } = await s3.send(new ListObjectVersionsCommand({ Bucket }));
    return [...Versions, ...DeleteMarkers].map(({ Key }) => Key.split("/")[1]);
  }
  return { env: { ...env, BUCKET: Bucket }, s3, owners };
}

/** The Python receiver, over a list with these addresses. */
async function newsletter(store, emails) {
  const [file, port, env] = [join(folder(), "newsletter.db"), await freePort(), { ...process.env }];
  const run = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1], isolation_level=None); ";
  const sql = (text) => output("python3", ["-c", `${run}[print(*r) for r in c.execute(sys.argv[2])]`, file, text], env);
  await sql("CREATE TABLE subscribers (email text)");
  await sql(`INSERT INTO subscribers VALUES ${emails.map((email) => `('${email}')`)}`);
  const url = `http://127.0.0.1:${port}`;
  const { secret } = await store.addDestination("newsletter", url, { identifiers: true });
  await listening("python3", [join(EXAMPLE, "newsletter.py"), file], { ...env, SECRET: secret, PORT: String(port) });
  async function post(identifiers, { key = secret, sent = new Date(), format = 1 } = {}) {
    const body = JSON.stringify({ type: "forgetgate.purge", data: { format, people: [{ identifiers }] } });
    const headers = {
      "webhook-id": "id",
      "webhook-timestamp": String(Math.floor(sent.getTime() / 1000)),
      "webhook-signature": new Webhook(key).sign("id", sent, body),
    };
    return (await fetch(url, { method: "POST", headers, body })).status;
  }
  return { file, post, subscribers: () => sql("SELECT email FROM subscribers") };
}

it("erases people from PostgreSQL, S3 and a Python service, and again from a restored dump", () =>
  withPostgres(async (postgres) => {
    const bucket = await versionedBucket();
    const home = join(folder(), "home");
    const server = await serve(home);
    onTestFinished(() => server.close());
    const client = await connect(home);
    const store = client.store("shop");
    const env = { ...postgres.env, ...bucket.env, FORGETGATE_URL: server.url };
    const sql = (text, PGDATABASE = "postgres") => output("psql", ["-XAtc", text], { ...env, PGDATABASE });
    const run = async (role, [name, ...args], more = {}) => {
      const FORGETGATE_TOKEN = await client.issueToken({ subject: role, grants: [`shop:${role}`] });
      return output(process.execPath, [...script(name), ...args], { ...env, FORGETGATE_TOKEN, ...more });
    };

    await sql(await readFile(join(EXAMPLE, "schema.sql"), "utf8"));
    const port = await freePort();
    const secretOf = async (name) => (await store.addDestination(name, `http://127.0.0.1:${port}/${name}`)).secret;
    const secrets = { POSTGRES_SECRET: await secretOf("postgres"), FILES_SECRET: await secretOf("files") };
    await listening(process.execPath, script("receive.ts"), { ...env, ...secrets, PORT: String(port) });
    const list = await newsletter(store, [ADA, CY]);
    const photo = join(folder(), "photo");
    await writeFile(photo, "picture");
    for (const args of [[ADA, photo, photo], [BO], [CY, photo], [DI]]) await run("write", ["sign-up.ts", ...args]);
    await sql("INSERT INTO orders SELECT id, 'tea for ' || email FROM users");
    const [ada, cy] = await store.handleOf([ADA, CY]);
    // A plain delete leaves both of Ada's versions behind a marker.
    await bucket.s3.send(new DeleteObjectCommand({ Bucket, Key: `users/${ada}/photo` }));
    expect((await bucket.owners()).sort()).toEqual([ada, ada, ada, cy].sort());
    for (const who of [ADA, CY]) await store.save(`chat/${who}`, "Hello", { about: [who] });
    const dump = join(folder(), "shop.dump");
    await run("restore", ["back-up.ts", dump]);

    const keys = await client.publicKeys();
    async function erase(subject) {
      const [{ jws }] = await store.receipts(await store.forget({ subject }, { approve: true }));
      const { outcome, verified, stays } = await verifyReceipt(jws, keys);
      expect([outcome, verified.acknowledgedBy]).toEqual(["complete", ["files", "newsletter", "postgres"]]);
      expect(stays.outsideCopies.count).toBe(1);
      return Object.fromEntries(verified.reported.map(({ destination, count }) => [destination, count]));
    }
    expect(await erase(ADA)).toEqual({ files: 2, newsletter: 1, postgres: 1 });
    expect(await erase(BO.toLowerCase())).toEqual({ files: 0, newsletter: 0, postgres: 1 });

    const everything = "SELECT email, item FROM users FULL JOIN orders ON id = user_id ORDER BY email";
    const survivors = [CY, DI].map((email) => `${email}|tea for ${email}\n`).join("");
    expect(await sql(everything)).toBe(survivors);
    expect(await bucket.owners()).toEqual([cy]);
    expect(await readFile(list.file, "latin1")).not.toContain(ADA);
    expect((await store.get(`chat/${CY}`)).text()).toBe("Hello");

    const otherKey = secrets.FILES_SECRET;
    expect(await list.post([CY], { key: otherKey })).toBe(401);
    expect(await list.post([CY], { sent: new Date(Date.now() - 600_000) })).toBe(401);
    expect(await list.post([CY], { format: 2 })).toBe(400);
    expect(await list.post([])).toBe(422);
    expect(await list.subscribers()).toBe(`${CY}\n`);

    expect(await output("pg_restore", ["--file=-", dump], env)).toMatch(new RegExp(`${ADA}.*${BO}`, "s"));
    await sql("CREATE DATABASE restored");
    const printed = await run("restore", ["restore.ts", dump], { PGDATABASE: "restored" });

    expect(printed).toMatch(/^Denied: .*\nRemoved 2 of 4 users.\nAdmitted/);
    expect(await sql(everything, "restored")).toBe(survivors);
    const [{ jws }] = await collect(store.restores());
    const since = await readFile(`${dump}.mark`, "utf8");
    expect(await verifyRestoreStatement(jws, keys)).toMatchObject({ since, removed: 2, isCurrent: true });
    expect(await readFile("docs/postgres-and-s3.md", "utf8")).toContain(printed);
  }));
