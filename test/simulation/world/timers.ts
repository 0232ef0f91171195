export { clearTimeout, performance, setTimeout } from "./scheduler.ts";
