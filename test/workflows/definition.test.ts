import validate from "asl-validator";
import { describe, expect, it } from "vitest";
import { opaqueError, runStep } from "../../lib/forget/steps/run-step.ts";
import { refused } from "../../lib/kernel/errors/errors.ts";
import { defineStateMachine } from "../../workflows/definition.ts";

describe("the definition", () => {
  it("is valid Amazon States Language", () => {
    const definition = defineStateMachine({
      partition: "aws",
      functionArn: (name) => `arn:aws:lambda:us-east-1:123456789012:function:${name}`,
      concurrency: 40,
      stepSeconds: 900,
      approvalSeconds: 60,
    });
    expect(validate(definition).errorsText()).toBe("");
  });
});

describe("a step's error", () => {
  it.each([
    [new TypeError("someone@example.com"), "StepFailed", "internal"],
    [refused("journal_stale", "someone@example.com"), "StepFailed", "journal_stale"],
    [Object.assign(new Error("someone@example.com"), { name: "AttemptDead" }), "AttemptDead", "internal"],
  ])("enters the history as a name and a code: %#", (error, name, message) => {
    const opaque = opaqueError(error);
    expect([opaque.name, opaque.message, opaque.stack, opaque.cause]).toEqual([name, message, "", undefined]);
  });

  it("is unknown_step when a function is asked for a step that it does not hold", async () => {
    await expect(runStep({}, {}, { step: "toString" })).rejects.toMatchObject({ code: "unknown_step" });
  });
});
