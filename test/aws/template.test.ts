import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { emulatorProgram, installEmulators } from "../../scripts/emulators.ts";
import { newStack } from "../adapters/cdk/synthesize.ts";

/** The CDK makes a function depend on its whole role, which repeats what the reference to the role implies. */
const REDUNDANT_DEPENDS_ON = "W3005";
/** Newer than conda-forge's cfn-lint. The CDK's own validation knows the type, and checks it at every synthesis. */
const UNKNOWN_TYPE = "Resource type 'AWS::Lambda::ResourcePolicy' does not exist";

it("passes cfn-lint", () => {
  installEmulators();
  const { templateFullPath } = newStack().app.synth().getStackByName("Forgetgate");
  const options = ["--format", "json", "--ignore-checks", REDUNDANT_DEPENDS_ON];
  const { stdout, stderr } = spawnSync(
    emulatorProgram("python"),
    ["-c", "from cfnlint.runner import main; main()", templateFullPath, ...options],
    { encoding: "utf8" },
  );
  expect(stderr).toBe("");
  expect(JSON.parse(stdout).filter(({ Message }) => !Message.startsWith(UNKNOWN_TYPE))).toEqual([]);
});
