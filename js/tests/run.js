// Runs the *.test.ts files under this folder whose paths hold the argument, if there is one: npm test -- layout
// Node 20 reads no TypeScript, so esbuild bundles them. One bundle loads the DOM once for all.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { build } from "esbuild";

const wanted = process.argv[2] ?? "";
const files = readdirSync("tests", { recursive: true }).filter(
  (file) => file.endsWith(".test.ts") && file.includes(wanted),
);
if (!files.length) throw new Error(`No test file has "${wanted}" in its path.`);

const outfile = "node_modules/.cache/tests.mjs";
const contents = ["page.ts", ...files.sort()].map((file) => `import ${JSON.stringify(`./${file}`)};`).join("\n");
await build({
  stdin: { contents, resolveDir: "tests" },
  outfile,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  sourcemap: "inline",
  logLevel: "warning",
});
const { status } = spawnSync(process.execPath, ["--enable-source-maps", "--test-reporter=dot", outfile], {
  stdio: "inherit",
});
process.exitCode = status ?? 1;
