/** Starts the id of each of Forgetgate's own artifacts. It lies apart so that the CLI need not load the store for it. */
export const RESERVED_PREFIX = "forgetgate/";

/** The first text that sorts after every reserved id. */
export const AFTER_RESERVED = "forgetgate0";
