import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { App } from "aws-cdk-lib";
import { afterAll } from "vitest";
import { ForgetgateStack } from "../../../lib/adapters/cdk/index.ts";

const root = mkdtempSync(join(tmpdir(), "forgetgate-cdk-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** The template does not depend on what the bundles hold, so none are built. */
export const bundleDirectory = join(root, "bundles");
mkdirSync(bundleDirectory);
writeFileSync(join(bundleDirectory, "gate.mjs"), "");

export function newStack(props = {}, context = {}) {
  const app = new App({ context, outdir: mkdtempSync(join(root, "out-")) });
  return { app, stack: new ForgetgateStack(app, "Forgetgate", { bundleDirectory, ...props }) };
}
