/** What the console needs to start an authorization-code flow with PKCE. */
export interface SignIn {
  readonly clientId: string;
  readonly authorizationEndpoint: string;
  readonly tokenEndpoint: string;
  /** Without it, signing out of the console leaves the provider's own session open. */
  readonly logoutEndpoint?: string;
  /** Default: `openid`. Another provider may need the scope that stands for this API. */
  readonly scope?: string;
}
