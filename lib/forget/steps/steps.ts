// The steps of the state machine. A Forget runs through them in this order:
//
// `preview` works out what would go, and `authorize` waits for approval. `begin` starts an *attempt* and plans its
// *candidate*, a new image without that data. `copyRange` builds the candidate, and `seal` verifies it and stops
// writers. `retire` commits to it, `switchImage` makes it live, and `dispose` deletes the old image.
//
// A search has `planSearch` and `searchRange` in place of all between `preview` and `dispose`.
//
// Any step can crash, repeat or run late. `recover` runs after one has failed for good.

export { begin } from "./begin-step.ts";
export { copyRange } from "./copy-range.ts";
export { dispose } from "./dispose-step.ts";
export { recover } from "./flow.ts";
export { authorize, preview } from "./preview-step.ts";
export { retire, switchImage } from "./retire-step.ts";
export { seal } from "./seal-step.ts";
export { planSearch, searchRange } from "./search-steps.ts";
