import {
  AnyPrincipal,
  type Conditions,
  Effect,
  type IRole,
  PolicyDocument,
  PolicyStatement,
  ServicePrincipal,
} from "aws-cdk-lib/aws-iam";
import { CfnResourcePolicy, type Function as LambdaFunction } from "aws-cdk-lib/aws-lambda";

/**
 * Within an account, a caller's own policy is enough to invoke a function, so only a denial keeps others out. This is
 * the function's whole policy: Lambda does not allow an `AWS::Lambda::Permission` beside it.
 */
function denyInvokers(
  lambda: LambdaFunction,
  conditions: Conditions,
  ...allowed: PolicyStatement[]
): CfnResourcePolicy {
  const denial = new PolicyStatement({
    sid: "NobodyElseInvokes",
    effect: Effect.DENY,
    principals: [new AnyPrincipal()],
    actions: ["lambda:InvokeFunction", "lambda:InvokeAsync"],
    resources: [lambda.functionArn],
    conditions,
  });
  return new CfnResourcePolicy(lambda, "Invokers", {
    resourceArn: lambda.functionArn,
    policyDocument: new PolicyDocument({ statements: [...allowed, denial] }),
  });
}

/** Only an AWS service can set `aws:SourceArn`, and API Gateway sets it to the route that was called. */
export function admitOnlyGateway(lambda: LambdaFunction, apiArn: string): CfnResourcePolicy {
  const anyRoute = { "aws:SourceArn": `${apiArn}/*` };
  const gateway = new PolicyStatement({
    sid: "TheGatewayInvokes",
    principals: [new ServicePrincipal("apigateway.amazonaws.com")],
    actions: ["lambda:InvokeFunction"],
    resources: [lambda.functionArn],
    conditions: { ArnLike: anyRoute },
  });
  return denyInvokers(lambda, { ArnNotLike: anyRoute }, gateway);
}

export function admitOnlyRole(lambda: LambdaFunction, role: IRole): void {
  role.addToPrincipalPolicy(
    new PolicyStatement({ actions: ["lambda:InvokeFunction"], resources: [lambda.functionArn] }),
  );
  denyInvokers(lambda, { ArnNotEquals: { "aws:PrincipalArn": role.roleArn } });
}
