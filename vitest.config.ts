import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/aws/**", "test/console/browser/**", "test/package/**"],
    globalSetup: ["test/support/build-setup.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: {
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
      // Any one of these would make LangChain send traces.
      LANGSMITH_TRACING: "false",
      LANGSMITH_TRACING_V2: "false",
      LANGCHAIN_TRACING: "",
      LANGCHAIN_TRACING_V2: "false",
    },
  },
});
