import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { PUBLIC_CALLS_PER_MINUTE } from "../../../lib/app/api/operations/rate-limit.ts";
import { connect } from "../../../lib/index.ts";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { runCli } from "../../support/cli.ts";
import { describeClients, suiteFolder, suiteServer } from "../../support/clients.ts";
import { ADA, AGREEMENT } from "./signing.ts";

describeClients("signed documents", ({ client, newStore }) => {
  it("are recorded once under an idempotency key, found by signer, redacted and verified", async () => {
    const store = newStore();
    const { documents, messages } = store;
    const input = { ...AGREEMENT, signers: [ADA] };
    const document = await documents.create(input, { idempotencyKey: "create" });
    await documents.create(input, { idempotencyKey: "create" });
    const signature = { kind: "signed", signer: document.signers[0].id, method: "click" } as const;
    const event = await documents.record(document, signature, { idempotencyKey: "sign" });
    expect(await documents.record(document, signature, { idempotencyKey: "sign" })).toEqual(event);
    const message = await messages.record({ kind: "invitation", to: ADA.address, body: "Hi", document: document.id });
    await messages.delivered(message);
    await documents.finish(document, { outcome: "completed" });
    const pdf = await documents.pdf(document);
    expect((await client().verify({ pdf })).status).toBe("matches");

    const found = [];
    for await (const each of documents.list({ subject: ADA.address })) found.push(each);
    const request = await store.redact(found, { reason: "subject-request" });

    expect(found).toHaveLength(1);
    expect(request).toMatchObject({ status: "complete", results: [{ evidence: { redacts: 2 } }] });
    expect((await client().verify({ pdf })).status).toBe("redacted");
    expect((await messages.get(message)).personal).toBeUndefined();
    expect((await documents.pdf(document)).equals(pdf)).toBe(false);
  });
});

describe("over HTTP", () => {
  let minute = 0;
  const start = Date.now();
  const server = suiteServer(() => ({ clock: { ...systemClock, now: () => start + minute * 60_000 } }));
  async function storeAs(...roles: string[]) {
    const { url } = server();
    const token = await issueLocalToken(server().runtime.ctx, {
      subject: "tester",
      grants: roles.map((role) => `acme:${role}`),
      seconds: 600,
    });
    return (await connect(url, { token })).store("acme");
  }

  it("lets one right void and redact, with no approver, and shows it no names", async () => {
    const [writer, voider] = [await storeAs("write"), await storeAs("void")];
    const { id } = await writer.documents.create(AGREEMENT);

    await expect(writer.documents.finish(id, { outcome: "void" })).rejects.toMatchObject({ category: "invalid" });
    const voided = await voider.documents.void(id);
    await expect(writer.redact([id], { reason: "other" })).rejects.toMatchObject({ code: "role_missing" });

    expect(JSON.stringify(voided)).not.toMatch(/Sample|~/);
    expect((await voider.redact([id], { reason: "other" })).status).toBe("complete");
  });

  it("serves a signer's link with no token, until the redaction", async () => {
    const store = await storeAs("owner");
    const { id, signers } = await store.documents.create(AGREEMENT);
    await store.documents.void(id);
    const url = server().url + (await store.documents.link(id, { signer: signers[0].id })).path;

    expect(Buffer.from(await (await fetch(url)).arrayBuffer())).toEqual(await store.documents.pdf(id));
    await store.redact([id], { reason: "other" });
    expect((await fetch(url)).status).toBe(410);
  });

  it("answers 429 past the limit, whatever address a header claims", async () => {
    minute++;
    const statuses = [];
    for (let call = 0; call <= PUBLIC_CALLS_PER_MINUTE; call++) {
      const headers = { "x-forwarded-for": `192.0.2.${call}` };
      const body = JSON.stringify({ code: "AAAAA" });
      statuses.push((await fetch(`${server().url}/v1/public/verify`, { method: "POST", headers, body })).status);
    }

    expect(statuses).toEqual([...Array(PUBLIC_CALLS_PER_MINUTE).fill(200), 429]);
  });
});

describe("the command line", () => {
  const folder = suiteFolder();
  const file = (name: string) => join(folder(), name);
  const cli = (...args: string[]) => runCli(file("home"), args);

  it("signs, seals, redacts and verifies a document", async () => {
    await writeFile(file("agreement.json"), JSON.stringify({ ...AGREEMENT, signers: [ADA] }));
    const { id, signers } = (await cli("document", "create", "acme", file("agreement.json"), "--json")).json();
    expect((await cli("redact", "acme", id, "--reason", "other", "--yes")).stderr).toContain("can still be signed");
    await cli(
      "document",
      "event",
      "acme",
      id,
      "signed",
      "--signer",
      signers[0].id,
      "--method",
      "typed",
      "--typed-name",
      "Ada",
    );
    const { code } = (await cli("document", "finish", "acme", id, "completed", "--json")).json().document.certificate;
    await cli("document", "pdf", "acme", id, "--out", file("sealed.pdf"));
    expect(await cli("verify", code)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Matches\./) });
    expect((await cli("document", "find", "acme", "ladder", "ada")).stdout).toMatch(
      /completed.*Ladder loan +Ada Sample/,
    );
    expect((await cli("document", "trail", "acme", id)).stdout).toMatch(/^(?!.*Ada).*Trail:.*signed/s);
    expect((await cli("redact", "acme", id, "--reason", "other")).stderr).toContain("--yes");

    expect((await cli("redact", "acme", id, "--reason", "other", "--yes")).code).toBe(0);

    expect((await cli("verify", "--pdf", file("sealed.pdf"))).stdout).toMatch(
      /^Matches what is kept, redacted on \d{4}/,
    );
    expect((await cli("document", "show", "acme", id)).stdout).toContain("(name removed)");
    expect((await cli("verify", "--pdf", file("agreement.json"))).code).toBe(2);
  }, 120_000);

  it("verifies the example's files offline, and opens no data folder", async () => {
    await promisify(execFile)(process.execPath, ["--import", "tsx", "examples/signing/main.ts", file("out")]);
    const offline = (name: string, ...more: string[]) =>
      runCli(file("unused"), [
        "verify",
        "--certificate",
        file(`out/${name}`),
        "--keys",
        file("out/jwks.json"),
        ...more,
      ]);

    expect((await offline("issued.sd-jwt")).stdout).toMatch(/^Matches\.\nZoë Sample-Signer signed at/);
    expect(await offline("redacted.sd-jwt", "--redaction", file("out/redaction.jws"))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("redacted on"),
    });
    expect(await offline("redacted.sd-jwt")).toMatchObject({ code: 0, stdout: expect.stringContaining("genuine") });
    expect(existsSync(file("unused"))).toBe(false);
  }, 120_000);
});
