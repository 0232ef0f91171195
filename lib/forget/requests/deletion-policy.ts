// The console uses this too, so nothing here may import Node's modules.

/** The requester of a deletion pass: the Forget that removes the bytes of deleted items. */
export const DELETION_POLICY = "policy:deletes";

export const isDeletionPass = ({ requestedBy }: { readonly requestedBy: string }): boolean =>
  requestedBy === DELETION_POLICY;
