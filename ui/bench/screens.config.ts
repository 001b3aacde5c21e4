import { defineConfig } from "@playwright/test";
import bench from "./playwright.config";

export default defineConfig(bench, { testMatch: "screens.ts" });
