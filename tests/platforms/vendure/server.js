// A plain Vendure with no plug-in, for the trials. It takes API keys, as Endcap's manual asks.

import { bootstrap, dummyPaymentHandler, JobQueueService } from "@vendure/core";
import process from "node:process";

const app = await bootstrap({
  apiOptions: { hostname: "127.0.0.1", port: Number(process.env.PORT) },
  authOptions: {
    tokenMethod: ["bearer", "api-key"],
    superadminCredentials: { identifier: "owner", password: "only-for-trials" },
  },
  dbConnectionOptions: { type: "postgres", url: process.env.DATABASE_URL, synchronize: true },
  paymentOptions: { paymentMethodHandlers: [dummyPaymentHandler] },
});
// Collections are filled by jobs.
await app.get(JobQueueService).start();
process.stdout.write("Server is ready\n");
