export { begin } from "./begin-step.ts";
export { copyRange } from "./copy-range.ts";
export { dispose } from "./dispose-step.ts";
export { recover } from "./flow.ts";
export { authorize, preview } from "./preview-step.ts";
export { retire, switchImage } from "./retire-step.ts";
export { seal } from "./seal-step.ts";
