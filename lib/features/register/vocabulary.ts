// The console uses this too, so nothing here may import Node's modules.

export const REGISTERED_KINDS = ["forget", "access"] as const;

export const REGISTER_ORDERS = ["newest", "oldest", "due"] as const;

export const DUE_SOON_DAYS = 7;
