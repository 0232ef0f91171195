import { Stack, Token } from "aws-cdk-lib";
import { AccessLogFormat } from "aws-cdk-lib/aws-apigateway";
import {
  HttpApi,
  HttpRoute,
  HttpRouteKey,
  LogGroupLogDestination,
  type ThrottleSettings,
} from "aws-cdk-lib/aws-apigatewayv2";
import { HttpIamAuthorizer } from "aws-cdk-lib/aws-apigatewayv2-authorizers";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import type { UserPool } from "aws-cdk-lib/aws-cognito";
import type { Function as LambdaFunction } from "aws-cdk-lib/aws-lambda";
import type { RetentionDays } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import type { SignIn } from "../../app/api/sign-in.ts";
import { STAGE } from "../../kernel/access/iam-paths.ts";
import type { OidcConfig } from "../../kernel/access/oidc.ts";
import { checkPublicUrl } from "../../kernel/common/public-url.ts";
import type { ApiSettings } from "../aws/lambda-environment.ts";
import { acknowledge } from "./acknowledge.ts";
import { newVendedLogGroup } from "./functions.ts";
import { admitOnlyGateway } from "./invokers.ts";
import { CognitoSignIn } from "./sign-in.ts";

export interface ApiProps {
  /**
   * Who issues bearer tokens: a new Cognito user pool, your own OIDC provider, or nobody.
   * @default "cognito"
   */
  readonly identity?: "cognito" | "iam-only" | { readonly oidc: OidcConfig; readonly signIn?: SignIn };
  /**
   * Lets whoever made a request approve it.
   * @default false
   */
  readonly allowSelfApproval?: boolean;
  /**
   * The address that sealed PDFs print for their verification, such as a custom domain in front of the API.
   * @default - the API's own URL
   */
  readonly publicUrl?: string;
  /**
   * The calls that the gateway lets through, from all callers together. It answers the rest with 429.
   * @default 500 a second, and bursts of 1,000
   */
  readonly throttle?: ThrottleSettings;
}

const DEFAULT_THROTTLE: ThrottleSettings = { rateLimit: 500, burstLimit: 1000 };

/** No path, query or address: they would name artifacts and people. */
const ACCESS_LOG = AccessLogFormat.custom(
  JSON.stringify({
    requestId: "$context.requestId",
    time: "$context.requestTimeEpoch",
    method: "$context.httpMethod",
    route: "$context.routeKey",
    status: "$context.status",
    milliseconds: "$context.responseLatency",
  }),
);

/** Adds no permission to the function, whose whole policy comes from `admitOnlyGateway`. */
class SealedIntegration extends HttpLambdaIntegration {
  protected override completeBind(): void {}
}

export class Api extends Construct {
  readonly http: HttpApi;
  /** The start of every `execute-api` resource of this API. */
  readonly arn: string;
  readonly userPool: UserPool | undefined;

  constructor(
    scope: Construct,
    id: string,
    props: ApiProps & { handler: LambdaFunction; logRetention?: RetentionDays },
  ) {
    super(scope, id);
    const { handler, identity = "cognito", allowSelfApproval } = props;
    this.http = new HttpApi(this, "Forgetgate", { createDefaultStage: false });
    this.arn = Stack.of(this).formatArn({ service: "execute-api", resource: this.http.apiId });
    this.http.addStage("Stage", {
      stageName: STAGE,
      autoDeploy: true,
      throttle: { ...DEFAULT_THROTTLE, ...props.throttle },
      accessLogSettings: {
        destination: new LogGroupLogDestination(newVendedLogGroup(this, "Logs", props.logRetention)),
        format: ACCESS_LOG,
      },
    });
    const integration = new SealedIntegration("Handler", handler);
    const iamRoutes = this.http.addRoutes({ path: "/iam/{proxy+}", integration, authorizer: new HttpIamAuthorizer() });
    const tokenRoute = new HttpRoute(this, "TokenRoute", {
      httpApi: this.http,
      routeKey: HttpRouteKey.DEFAULT,
      integration: new SealedIntegration("TokenHandler", handler),
    });
    const invokers = admitOnlyGateway(handler, this.arn);
    for (const route of [...iamRoutes, tokenRoute]) route.node.addDependency(invokers);
    acknowledge(tokenRoute, "APIG4", "The function verifies OIDC tokens itself, and also serves the public routes.");

    const cognito = identity === "cognito" ? new CognitoSignIn(this, "SignIn", `${this.http.apiEndpoint}/`) : undefined;
    this.userPool = cognito?.userPool;
    const { publicUrl = this.http.apiEndpoint } = props;
    if (!Token.isUnresolved(publicUrl)) checkPublicUrl(publicUrl, "publicUrl");
    const settings: ApiSettings = {
      ...(typeof identity === "object" ? identity : cognito?.settings),
      apiArn: this.arn,
      allowSelfApproval,
      publicUrl,
    };
    handler.addEnvironment("FORGETGATE_API", Stack.of(this).toJsonString(settings));
  }
}
