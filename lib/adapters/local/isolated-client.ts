/** The SDK looks in `~/.aws` for each of these that a client is not given. Local mode must not depend on that. */
export const ISOLATED_CLIENT = {
  defaultsMode: "standard",
  authSchemePreference: ["sigv4"] as string[],
  disableClockSkewCorrection: true,
  useDualstackEndpoint: false,
  useFipsEndpoint: false,
  userAgentAppId: "forgetgate",
} as const;
