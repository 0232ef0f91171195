import { count } from "../../lib/kernel/common/count.ts";

export { count };

const NUMBER = new Intl.NumberFormat("en");
const BYTE_UNITS = ["bytes", "kB", "MB", "GB", "TB"];

export function figure(value: number): string {
  return NUMBER.format(value);
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), BYTE_UNITS.length - 1);
  return power === 0 ? count(bytes, "byte") : `${(bytes / 1000 ** power).toFixed(1)} ${BYTE_UNITS[power]}`;
}

/** A code such as `nothing-found` or `generation_retired`, as words. */
export function words(code: string): string {
  const spaced = code.replace(/[-_.]/g, " ");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

/** The random end of an id, which is enough to tell it from its neighbours. */
export function shortId(id: string): string {
  return id.slice(-8);
}
