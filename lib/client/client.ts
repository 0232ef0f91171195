import * as clientAreas from "./methods/client-index.ts";
import * as storeAreas from "./methods/store-index.ts";
import type { Call, Transport } from "./transports/transport.ts";

/** The intersection of what a module's functions return. */
type MethodsOf<Areas> = {
  [Name in keyof Areas]: Areas[Name] extends (...args: never[]) => infer Methods ? (methods: Methods) => void : never;
}[keyof Areas] extends (methods: infer All) => void
  ? All
  : never;

export interface StoreClient extends MethodsOf<typeof storeAreas> {
  readonly name: string;
}

export interface Client extends MethodsOf<typeof clientAreas> {
  store(name: string): StoreClient;
  /** Any operation of the API, by name. */
  readonly call: Call;
  /** On a folder, lets running work end and gives the folder up. */
  close(): Promise<void>;
}

export function createClient({ call, close }: Transport): Client {
  const store = (name: string): StoreClient =>
    Object.assign({ name }, ...Object.values(storeAreas).map((area) => area(call, name)));
  return Object.assign({ store, call, close }, ...Object.values(clientAreas).map((area) => area(call)));
}
