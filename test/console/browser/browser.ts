import { readFile } from "node:fs/promises";
import { AxeBuilder } from "@axe-core/playwright";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchChromium } from "../../../scripts/chromium.ts";
import { findCutOff } from "./cut-off.ts";

/** Opens pages, each in a profile of its own. A script error or a breach of the page's policy fails the test. */
export function suiteBrowser() {
  let browser: Browser;
  let faults: string[] = [];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    const seen = faults;
    faults = [];
    expect(seen).toEqual([]);
  });
  afterAll(() => browser.close());
  return async (url: string, options?: BrowserContextOptions): Promise<Page> => {
    const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    await page.goto(url);
    return page;
  };
}

export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true });

export async function expectText(within: Page | Locator, text: string | RegExp) {
  await expect.poll(() => within.getByText(text).first().isVisible(), { message: String(text) }).toBe(true);
}

/** Types the word that an irreversible step asks for, and confirms. */
export async function confirmWith(page: Page, word: string) {
  await page.getByLabel(`Type “${word}” to confirm`).fill(word);
  await page.keyboard.press("Enter");
}

export const PHONE = { width: 390, height: 844 };

/** Fails on any serious axe finding, and on text cut off on a laptop or a phone. Screenshots go to test-results/console. */
export async function inspect(page: Page, name: string) {
  await expect.poll(() => page.getByText("Loading…").count()).toBe(0);
  const fullPage = (await page.getByRole("dialog").count()) === 0;
  const own = page.viewportSize();
  for (const [file, size] of Object.entries({ [`${name}-phone`]: PHONE, [name]: { ...own, width: 1280 } })) {
    await page.setViewportSize(size);
    await page.screenshot({ path: `test-results/console/${file}.png`, fullPage, animations: "disabled" });
    expect.soft(await page.evaluate(findCutOff), `cut off in ${file}.png`).toEqual([]);
  }
  await page.setViewportSize(own);
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect.soft(serious.map(({ id, nodes }) => `${name}: ${id} in ${nodes[0]?.html}`)).toEqual([]);
}

/** Presses a download button, and gives the file's text. */
export async function downloaded(page: Page, name: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFile(await download.path(), "utf8");
}
