import type { Page } from "playwright-core";
import { button } from "./browser.ts";

export async function lookUp(page: Page, who: string) {
  await page.getByLabel("Email address, phone number or user id").fill(who);
  await button(page, "Look up").click();
}

export const panel = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const rowOf = (page: Page, table: string, text: string) =>
  page.getByRole("table", { name: table, exact: true }).getByRole("row").filter({ hasText: text });
export const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();
