import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const folders = (process.env.PATH ?? "").split(delimiter);
const isFirefox = process.env.TEST_BROWSER === "firefox";
const [variable, names] = isFirefox
  ? ["FIREFOX", ["firefox", "firefox-esr"]]
  : ["CHROMIUM", ["chromium", "chromium-browser"]];
const executablePath =
  process.env[variable] ??
  names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);

if (!executablePath)
  throw new Error(`${names[0]} is not on the PATH; install it, or set ${variable}`);

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    // This channel drives a stock Firefox, over WebDriver BiDi.
    ...(isFirefox && { browserName: "firefox", channel: "moz-firefox" }),
    launchOptions: { executablePath },
    actionTimeout: 15_000,
    viewport: { width: 1360, height: 850 },
    locale: "en-US",
    // Not the shop's, so that a time shown in the wrong one fails a test.
    timezoneId: "America/Los_Angeles",
    // Firefox cannot emulate this over BiDi.
    reducedMotion: isFirefox ? null : "reduce",
    screenshot: "only-on-failure",
  },
});
