import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const folders = (process.env.PATH ?? "").split(delimiter);
const chromium =
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
if (!chromium) throw new Error("Chromium is not on the PATH; install it, or set CHROMIUM");

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    launchOptions: { executablePath: chromium },
    actionTimeout: 15_000,
    viewport: { width: 1360, height: 850 },
    locale: "en-US",
    // Not the shop's, so that a time shown in the wrong one fails a test.
    timezoneId: "America/Los_Angeles",
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
  },
});
