import { Duration, RemovalPolicy } from "aws-cdk-lib";
import {
  AccountRecovery,
  type CfnUserPool,
  FeaturePlan,
  Mfa,
  OAuthScope,
  StandardThreatProtectionMode,
  UserPool,
} from "aws-cdk-lib/aws-cognito";
import { Construct } from "constructs";
import type { ApiSettings } from "../aws/lambda-environment.ts";
import { uniqueName } from "./unique-name.ts";

/** A Cognito user pool for the people who use the console. Groups named `STORE:ROLE` give them their roles. */
export class CognitoSignIn extends Construct {
  readonly userPool: UserPool;
  readonly settings: Pick<ApiSettings, "oidc" | "signIn">;

  constructor(scope: Construct, id: string, consoleUrl: string) {
    super(scope, id);
    this.userPool = new UserPool(this, "Users", {
      selfSignUpEnabled: false,
      signInAliases: { email: true },
      signInCaseSensitive: false,
      accountRecovery: AccountRecovery.EMAIL_ONLY,
      mfa: Mfa.REQUIRED,
      mfaSecondFactor: { otp: true, sms: false },
      passwordPolicy: {
        minLength: 14,
        requireLowercase: true,
        requireUppercase: true,
        requireDigits: true,
        requireSymbols: true,
      },
      featurePlan: FeaturePlan.PLUS,
      standardThreatProtectionMode: StandardThreatProtectionMode.FULL_FUNCTION,
      removalPolicy: RemovalPolicy.RETAIN,
    });
    // A pool can name itself in tokens in two ways, and `userPoolProviderUrl` gives only this one.
    (this.userPool.node.defaultChild as CfnUserPool).issuerConfiguration = { type: "ORIGINAL" };
    const domain = this.userPool.addDomain("Domain", { cognitoDomain: { domainPrefix: uniqueName(this) } });
    const { userPoolClientId: clientId } = this.userPool.addClient("Console", {
      oAuth: {
        flows: { authorizationCodeGrant: true },
        scopes: [OAuthScope.OPENID],
        callbackUrls: [consoleUrl],
        logoutUrls: [consoleUrl],
      },
      authFlows: { userSrp: true },
      preventUserExistenceErrors: true,
      accessTokenValidity: Duration.hours(1),
      refreshTokenValidity: Duration.hours(12),
    });
    this.settings = {
      oidc: { issuer: this.userPool.userPoolProviderUrl, clientIds: [clientId] },
      signIn: {
        clientId,
        authorizationEndpoint: `${domain.baseUrl()}/oauth2/authorize`,
        tokenEndpoint: `${domain.baseUrl()}/oauth2/token`,
        logoutEndpoint: `${domain.baseUrl()}/logout`,
      },
    };
  }
}
