// A plain Medusa with no plug-in and no dashboard, for the trials.

/* global require, module, process */
// eslint-disable-next-line @typescript-eslint/no-require-imports -- Medusa loads this file with require.
const { defineConfig } = require("@medusajs/framework/utils");

module.exports = defineConfig({
  admin: { disable: true },
  projectConfig: {
    databaseUrl: process.env.DATABASE_URL,
    http: { jwtSecret: "only-for-trials", cookieSecret: "only-for-trials" },
  },
});
