import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { emulatorProgram, installEmulators } from "../../scripts/emulators.ts";
import { newStack } from "../adapters/cdk/synthesize.ts";

/** The CDK makes a function depend on its whole role, which repeats what the reference to the role implies. */
const REDUNDANT_DEPENDS_ON = "W3005";
/** Newer than conda-forge's cfn-lint. The CDK's own validation knows them, and checks them at every synthesis. */
const TOO_NEW = /^Resource type 'AWS::Lambda::ResourcePolicy' does not exist|\('IssuerConfiguration' was unexpected\)/;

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
  expect(JSON.parse(stdout).filter(({ Message }) => !TOO_NEW.test(Message))).toEqual([]);
});
