import { createContext, use } from "react";
import { useParams } from "react-router";
import type { Access } from "../../lib/app/api/definition/operation.ts";
import type { OperationName } from "../../lib/app/api/registry.ts";
import { type Caller, hasRole } from "../../lib/kernel/access/roles.ts";

export interface Session {
  readonly caller: Caller;
  /** The server's own account of which roles each operation needs. */
  readonly routes: ReadonlyMap<string, { readonly access: Access }>;
  signOut(): void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return use(SessionContext) as Session;
}

export function useStore(): string {
  return useParams().store as string;
}

/** Whether the caller's roles allow an operation in the current store. */
export function useMay(): (operation: OperationName) => boolean {
  return useMayIn(useStore());
}

export function useMayIn(store: string): (operation: OperationName) => boolean {
  const { caller, routes } = useSession();
  return (operation) => {
    const access = routes.get(operation)?.access;
    return typeof access === "object" ? hasRole(caller, store, ...access) : access !== undefined;
  };
}
