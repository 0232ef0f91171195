import { randomUUID } from "node:crypto";
import * as vitest from "vitest";
import { type Client, connect } from "../../lib/index.ts";
import { ForgetgateSaver } from "../../lib/langgraph/index.ts";
import { suiteFolder } from "../support/clients.ts";

// LangGraph's suite expects the test functions as globals.
for (const name of ["describe", "it", "expect", "beforeAll", "afterAll", "beforeEach", "afterEach"]) {
  vitest.vi.stubGlobal(name, vitest[name]);
}
const { validate, deltaChannelHistoryTests } = await import("@langchain/langgraph-checkpoint-validation");

const folder = suiteFolder();
let client: Client;
vitest.beforeAll(async () => {
  client = await connect(folder());
});
vitest.afterAll(() => client.close());

const initializer = {
  checkpointerName: "ForgetgateSaver",
  createCheckpointer: () => new ForgetgateSaver(client.store(randomUUID()), { about: () => "ada" }),
};
validate(initializer);
deltaChannelHistoryTests(initializer);
