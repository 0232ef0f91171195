// `forgetgate/langgraph`: LangGraph's checkpointer and long-term store, built on the public client alone.
export { ForgetgateStore, type ForgetgateStoreOptions } from "./memory-store.ts";
export type { People } from "./people.ts";
export { ForgetgateSaver, type ForgetgateSaverOptions } from "./saver.ts";
