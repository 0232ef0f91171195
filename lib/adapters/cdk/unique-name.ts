import { Fn, Stack } from "aws-cdk-lib";
import type { Construct } from "constructs";

/** 56 characters that no other deployment has, not even a destroyed one of the same name: the stack's id has a UUID. */
export function uniqueName(scope: Construct): string {
  return `forgetgate-${scope.node.addr.slice(-8)}-${Fn.select(2, Fn.split("/", Stack.of(scope).stackId))}`;
}
