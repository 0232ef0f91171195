import { readFileSync } from "node:fs";
import { Template } from "aws-cdk-lib/assertions";
import { expect, it } from "vitest";
import { newStack } from "./synthesize.ts";

/** The buckets, tables, keys, secret and user pool in the template of version 0.1's default stack. */
const released = JSON.parse(readFileSync("test/fixtures/stack-0.1.json", "utf8"));
const { Resources: current } = Template.fromStack(newStack().stack).toJSON();

/** CloudFormation's reference gives each of these as "Update requires: No interruption". */
const UPDATED_IN_PLACE = ["ResourcePolicy", "KeyPolicy", "IssuerConfiguration"];

const fixedPartOf = ({ Type, Properties }) => ({
  Type,
  Properties: Object.fromEntries(Object.entries(Properties).filter(([name]) => !UPDATED_IN_PLACE.includes(name))),
});

it.each(Object.keys(released))("keeps %s of a stack that version 0.1 deployed", (id) => {
  expect(fixedPartOf(current[id])).toEqual(fixedPartOf(released[id]));
});
