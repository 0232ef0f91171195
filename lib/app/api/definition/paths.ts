export const API_PREFIX = "/v1";

const PARAMETER = /\{(\w+)\}/g;

export function pathParameters(path: string): string[] {
  return Array.from(path.matchAll(PARAMETER), ([, name]) => name as string);
}

export function fillPath(path: string, valueFor: (name: string) => string): string {
  return path.replace(PARAMETER, (_, name: string) => valueFor(name));
}
