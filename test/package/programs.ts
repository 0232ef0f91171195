import { READ_AHEAD_MIN_FILES } from "../../lib/kernel/graft/read-ahead.ts";
import { SCRIPTS } from "../features/pdf/samples.ts";

// What a user of the package would write. Each is the body of an async function, with `connect` in scope.

/** Erases a person in the folder or at the URL that is given, and prints what is left. */
export const ERASE = `
const client = await connect(process.argv[2] ?? "");
const store = client.store("s" + process.pid);
const chat = await store.save("chat/1", ["Hello"], { about: ["reader@example.com"] });
const summary = await store.derive("summary/1", [chat], ([c]) => c.text());
const kept = await store.save("terms", "kept");
await store.forget({ subject: "reader@example.com" }, { approve: true });
const left = await store.readMany([chat, summary, kept], { rebind: true, forgotten: "skip" });
console.log(left.map((artifact) => artifact.text()).join());
await client.close();
`;

/** Prints a sealed PDF in every supported script, as base64. */
export const SEAL = `
const client = await connect(process.argv[2] ?? "");
const { documents } = client.store("acme");
const signers = [{ name: "見本", address: "signer@example.com" }];
const document = await documents.create({ title: "Sample", text: ${JSON.stringify(Object.values(SCRIPTS).join("\n"))}, signers });
await documents.record(document, { kind: "signed", signer: document.signers[0]?.id, method: "typed", particulars: { typedName: "見本" } });
await documents.finish(document, { outcome: "completed" });
console.log((await documents.pdf(document)).toString("base64"));
await client.close();
`;

/** Makes one call with the default AWS credentials. */
export const SIGN = `
const client = await connect(process.argv[2] ?? "", { iam: true });
console.log((await client.stores()).join());
`;

export const SIGN_WITH_KEYS = `
const credentials = { accessKeyId: "GIVEN", secretAccessKey: "dummy" };
const client = await connect(process.argv[2] ?? "", { iam: { credentials } });
console.log((await client.stores()).join());
`;

/** Moves enough files through a folder to start the threads that read ahead. */
export const TRANSFER = `
const client = await connect(process.argv[2] ?? "");
const [from, to] = [client.store("from" + process.pid), client.store("to" + process.pid)];
await from.saveMany(Array.from({ length: ${READ_AHEAD_MIN_FILES} }, (_, n) => ({ id: "note/" + n, content: "text " + n })));
await from.export("export" + process.pid);
await to.import("export" + process.pid);
console.log((await to.latest("note/7"))?.id);
await client.close();
`;

/** Runs a body, and prints a failure as a user would see it. It has no top-level await, which CommonJS lacks. */
export function program(entry: string, body: string, style: "import" | "require" = "import"): string {
  const load = style === "import" ? `import { connect } from "${entry}";` : `const { connect } = require("${entry}");`;
  return `${load}\n(async () => {${body}})().catch((error) => console.log(error.code, error.message, error.next));`;
}

export const CDK_APP = `
import { App, Stack } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Forgetgate } from "forgetgate/cdk";
const app = new App({ outdir: process.argv[2] });
const stack = new Stack(app, "Shop");
const role = new Role(stack, "App", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
new Forgetgate(stack, "Forgetgate").grantApplication(role, ["acme"]);
const { Resources } = app.synth().getStackByName("Shop").template;
console.log(Object.values<{ Type: string }>(Resources).map(({ Type }) => Type).join());
`;

/** A type that failed to resolve would be `any`, and the expected errors would go missing. */
export const TYPED = `
import { type Client, connect, type InputOf, type PublicKeys, type Reference } from "forgetgate";
import * as light from "forgetgate/client";
export async function main(): Promise<Reference> {
  const client: Client = await light.connect("https://example.com", { iam: { region: "eu-west-1" } });
  await connect("folder", { onWait() {} });
  // @ts-expect-error
  await light.connect("https://example.com", { onWait() {} });
  // @ts-expect-error
  const input: InputOf<"latest"> = { store: "acme", id: 1 };
  // @ts-expect-error
  const keys: PublicKeys = { keys: 1 };
  const texts: string[] = await client.store("acme").derive("b", [], () => "").then(({ id }) => [id]);
  return client.store("acme").save("a", texts);
}
`;

export const TYPED_LANGGRAPH = `
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { connect } from "forgetgate/client";
import { ForgetgateSaver, ForgetgateStore } from "forgetgate/langgraph";
const store = (await connect("https://example.com")).store("acme");
const checkpointer = new ForgetgateSaver(store, { about: (config) => config.configurable?.customer });
const memories = new ForgetgateStore(store, { about: (_config, { namespace }) => namespace[1] });
new StateGraph(MessagesAnnotation).compile({ checkpointer, store: memories });
// @ts-expect-error
new ForgetgateSaver("acme");
// @ts-expect-error
await memories.put("not a namespace", "key", {});
`;
