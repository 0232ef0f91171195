import * as clientAreas from "./methods/client-index.ts";
import * as storeAreas from "./methods/store-index.ts";
import type { Call, Transport, WaitLimits } from "./transports/transport.ts";
import { withLimits } from "./transports/wait-limits.ts";

/** The intersection of what a module's functions return. */
type MethodsOf<Areas> = {
  [Name in keyof Areas]: Areas[Name] extends (...args: never[]) => infer Methods ? (methods: Methods) => void : never;
}[keyof Areas] extends (methods: infer All) => void
  ? All
  : never;

export interface StoreClient extends MethodsOf<typeof storeAreas> {
  readonly name: string;
  /** The same store, with a signal, a timeout or a number of retries for all its methods. */
  withOptions(options: WaitLimits): StoreClient;
}

export interface Client extends MethodsOf<typeof clientAreas> {
  store(name: string): StoreClient;
  /** The same connection, with a signal, a timeout or a number of retries for all its methods and stores. */
  withOptions(options: WaitLimits): Client;
  /** Any operation of the API, by name. */
  readonly call: Call;
  /** On a folder, lets running work end and gives the folder up. */
  close(): Promise<void>;
}

function createStoreClient(call: Call, name: string): StoreClient {
  const withOptions = (options: WaitLimits): StoreClient => createStoreClient(withLimits(call, options), name);
  return Object.assign({ name, withOptions }, ...Object.values(storeAreas).map((area) => area(call, name)));
}

export function createClient(transport: Transport, limits: WaitLimits = {}): Client {
  const { close } = transport;
  const call = withLimits(transport.call, limits);
  const store = (name: string): StoreClient => createStoreClient(call, name);
  const withOptions = (options: WaitLimits): Client => createClient({ call, close }, options);
  return Object.assign({ store, withOptions, call, close }, ...Object.values(clientAreas).map((area) => area(call)));
}
