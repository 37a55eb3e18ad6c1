import { readFileSync } from "node:fs";
import { build } from "esbuild";

/** Each icon is a stroked path on a 16 × 16 grid. As a CSS mask it takes the colour of its text. */
function iconRules() {
  const icons = JSON.parse(readFileSync("src/styles/icons.json", "utf8"));
  const stroke = "fill='none' stroke='black' stroke-width='1.5' stroke-linecap='round' stroke-linejoin='round'";
  const address = (path) =>
    `url("data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath d='${path}' ${stroke}/%3E%3C/svg%3E")`;
  const variables = Object.entries(icons).map(([name, path]) => `--jb-${name}:${address(path)}`);
  const classes = Object.keys(icons).map((name) => `.jb-icon-${name}{--jb-icon:var(--jb-${name})}`);
  return `.jb-root{${variables.join(";")}}${classes.join("")}`;
}

const common = {
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  outdir: "../jupyter_blocks/widgets/static",
  define: { "process.env.NODE_ENV": '"production"' },
  logLevel: "warning",
};

await Promise.all([
  build({ ...common, entryPoints: { support: "src/support/index.ts" }, banner: { css: iconRules() } }),
  build({
    ...common,
    entryPoints: {
      secret: "src/secret.ts",
      loader: "src/loader.ts",
      canvas: "src/canvas/index.tsx",
      code: "src/code/index.ts",
      chart_loader: "src/charts/loader.ts",
      charts: "src/charts/index.ts",
    },
  }),
  // JupyterLab lends the packages. Its builder wraps this for loading, in the next step of `npm run build`.
  build({
    ...common,
    entryPoints: ["src/lab/index.ts"],
    outdir: "lab/lib",
    packages: "external",
    loader: { ".css": "text" },
  }),
]);
