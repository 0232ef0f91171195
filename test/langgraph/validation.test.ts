import { randomUUID } from "node:crypto";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { type Client, connect } from "../../lib/index.ts";
import { ForgetgateSaver } from "../../lib/langgraph/index.ts";
import { suiteFolder } from "../support/clients.ts";

// LangGraph's suite expects the test functions as globals.
for (const [name, value] of Object.entries({ describe, it, expect, beforeAll, afterAll, beforeEach, afterEach })) {
  vi.stubGlobal(name, value);
}
const { validate, deltaChannelHistoryTests } = await import("@langchain/langgraph-checkpoint-validation");

const folder = suiteFolder();
let client: Client;
beforeAll(async () => {
  client = await connect(folder());
});
afterAll(() => client.close());

const initializer = {
  checkpointerName: "ForgetgateSaver",
  createCheckpointer: () => new ForgetgateSaver(client.store(randomUUID()), { about: () => "ada" }),
};
validate(initializer);
deltaChannelHistoryTests(initializer);
