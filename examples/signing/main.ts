// Signs, seals, redacts and verifies a document, and writes what a verifier needs to DIR:
//
//     npm run example:signing -- DIR
//
// Outside a checkout, install `pngjs` too: it draws the sample pictures.
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type Client, connect, verifyCertificate } from "forgetgate";
import { samplePhotograph, sampleSignature } from "./pictures.ts";

const AGREEMENT = {
  title: "Sample agreement",
  text: "This text is a sample, and binds nobody.\n\n1. The first party lends a ladder.\n2. The second party returns it.",
  signers: [
    { name: "Zoë Sample-Signer", address: "first@example.com" },
    { name: "見本 署名者", address: "second@example.com" },
  ],
};

async function run(client: Client, dir: string): Promise<void> {
  const write = (name: string, content: string | Buffer = ""): Promise<void> => writeFile(join(dir, name), content);
  const store = client.store("signing-example");
  const { documents } = store;

  const document = await documents.create(AGREEMENT);
  const [first, second] = document.signers.map(({ id }) => id);
  await documents.record(document, { kind: "sent", detail: "by-email" });
  await documents.record(document, {
    kind: "signed",
    signer: first,
    method: "drawn",
    bodyHash: document.documentHash,
    particulars: { signatureImage: sampleSignature(), photograph: samplePhotograph() },
  });
  await documents.record(document, {
    kind: "signed",
    signer: second,
    method: "typed",
    particulars: { typedName: "見本 署名者" },
  });
  const { parties } = await documents.finish(document, { outcome: "completed" });

  const keys = await client.publicKeys();
  const issued = (await documents.get(document)).certificate;
  const sealed = await documents.pdf(document);
  await write("jwks.json", JSON.stringify(keys));
  await write("issued.sd-jwt", issued?.sdJwt);
  await write("sealed.pdf", sealed);
  console.log(`Signed and sealed. The verification code is ${issued?.code}.`);
  console.log(`  By code: ${(await client.verify({ code: issued?.code })).summary}`);

  await store.redact([document], { reason: "subject-request" });

  const { certificate, redaction } = await documents.get(document);
  await write("redacted.sd-jwt", certificate?.sdJwt);
  await write("redaction.jws", redaction?.jws);
  await write("redacted.pdf", await documents.pdf(document));
  const offline = await verifyCertificate({ certificate: certificate?.sdJwt ?? "", redaction: redaction?.jws, keys });
  const own = await verifyCertificate({ certificate: parties[0]?.certificate ?? "", keys });
  console.log("Redacted.");
  console.log(`  By code: ${(await client.verify({ code: issued?.code })).summary}`);
  console.log(`  By the sealed PDF's fingerprint: ${(await client.verify({ pdf: sealed })).summary}`);
  console.log(`  Offline: ${offline.summary}`);
  console.log(`  The first signer's own certificate still proves their name: ${own.disclosed[0]?.name}.`);
  console.log(`The certificates, the keys and both PDFs are in ${dir}.`);
}

const [given] = process.argv.slice(2);
if (!given) {
  console.error("Usage: npm run example:signing -- DIR");
  process.exit(2);
}
// npm runs a script in the package's folder, and says in INIT_CWD where it was called.
const dir = resolve(process.env.INIT_CWD ?? ".", given);
await mkdir(dir, { recursive: true });
const home = await mkdtemp(join(tmpdir(), "forgetgate-signing-"));
const client = await connect(home);
try {
  await run(client, dir);
} finally {
  await client.close();
  await rm(home, { recursive: true });
}
