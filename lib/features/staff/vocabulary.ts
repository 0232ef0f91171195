// The console uses this too, so nothing here may import Node's modules.

/** A person or an IAM role. A session of a role has a suffix, and goes by the role's name. */
export const PRINCIPAL = /^p-[0-9a-f]{24}(\.[0-9a-f]{12})?$/;

export const withoutSession = (principal: string): string => principal.replace(/\..*/, "");

/** Principals in one look-up, or in one page of the directory. */
export const MAX_LOOKED_UP = 100;
