import locales from "@react-aria/optimize-locales-plugin";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const endcap = `http://${process.env.ENDCAP_LISTEN ?? "127.0.0.1:8080"}`;

export default defineConfig({
  // The back office is in English, so React Aria's other translations are left out.
  plugins: [react(), { ...locales.vite({ locales: ["en-US"] }), enforce: "pre" }],
  server: { proxy: { "/v1": endcap, "/readyz": endcap, "/demo": endcap } },
  build: {
    // The content security policy takes no `data:` fonts.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    license: { fileName: "licenses.md" },
    // The build is committed, so its files keep their names. ETags keep browsers up to date.
    rollupOptions: {
      output: {
        entryFileNames: "assets/app.js",
        chunkFileNames: "assets/[name].js",
        assetFileNames: "assets/[name][extname]",
        manualChunks: (id) => (id.includes("node_modules") ? "libraries" : undefined),
      },
    },
  },
});
