import "@fontsource-variable/inter";
import "@mantine/core/styles.css";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/table.css";
import { MantineProvider } from "@mantine/core";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, RouterProvider } from "react-router";
import { queryClient } from "./api/queries.ts";
import { ignoreDoubleClicks } from "./parts/double-clicks.ts";
import { Crashed, Loading } from "./parts/states.tsx";
import { takeLinkToken } from "./session/link-token.ts";
import { theme } from "./styles/theme.ts";

takeLinkToken();
ignoreDoubleClicks();
// The browser would scroll before a page has its data. `useKeptScroll` waits for it.
history.scrollRestoration = "manual";

const router = createBrowserRouter([
  {
    ErrorBoundary: Crashed,
    HydrateFallback: Loading,
    children: [
      { path: "verify/:code?", lazy: { Component: async () => (await import("./verify/verify-page.tsx")).VerifyPage } },
      { path: "*", lazy: { Component: async () => (await import("./shell/console.tsx")).Console } },
    ],
  },
]);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    {/* The Content-Security-Policy forbids <style> elements, so the variables are in theme.css. */}
    <MantineProvider theme={theme} forceColorScheme="light" withCssVariables={false} withGlobalClasses={false}>
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={router} />
      </QueryClientProvider>
    </MantineProvider>
  </StrictMode>,
);
