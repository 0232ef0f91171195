import { existsSync } from "node:fs";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import type { Hono } from "hono";
import { compress } from "hono/compress";
import { API_PREFIX } from "./definition/paths.ts";
import type { SignIn } from "./sign-in.ts";

export interface ConsoleConfig {
  /** The built console. Nothing is served if it holds no `index.html`. */
  readonly directory: string;
  /** Absent in local mode, where the sign-in link carries a token. */
  readonly signIn?: SignIn;
}

/** The console routes in the browser, so a path that is neither the API's nor a file's is one of its pages. */
const PAGE = /^\/(?!v1(\/|$)|iam\/|assets\/)/;

export function contentSecurityPolicy(config: ConsoleConfig | undefined): Record<string, string[]> {
  const provider = config?.signIn ? [new URL(config.signIn.tokenEndpoint).origin] : [];
  return {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    fontSrc: ["'self'"],
    imgSrc: ["'self'", "data:"],
    connectSrc: ["'self'", ...provider],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  };
}

export function hasConsole(directory: string): boolean {
  return existsSync(join(directory, "index.html"));
}

export function serveConsole(app: Hono, { directory, signIn }: ConsoleConfig): void {
  if (!hasConsole(directory)) return;
  const index = serveStatic({ root: directory, path: "index.html" });
  app.get(`${API_PREFIX}/public/sign-in`, (http) => http.json({ signIn: signIn ?? null }));
  app.get("/assets/*", compress(), async (http, next) => {
    await next();
    // Each of these is named after its content, and holds no data.
    if (http.res.ok) http.header("cache-control", "public, max-age=31536000, immutable");
  });
  app.get("*", serveStatic({ root: directory }), (http, next) =>
    PAGE.test(http.req.path) ? index(http, next) : next(),
  );
}
