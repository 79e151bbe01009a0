// Packs the extension, with a server inside, into a .vsix for one platform.
//
// usage: npm run package -- [--server BINARY] [--target PLATFORM] [--out FILE]
//
// Without --server it builds the server with cargo. The target is this machine's unless another is named.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";

const extension = path.dirname(import.meta.dirname);
const checkout = path.resolve(extension, "../..");

/** @returns {string} the path of a fresh release binary */
function buildServer() {
  const messages = execFileSync(
    "cargo",
    ["build", "--release", "--locked", "--bin", "tfshape", "--message-format", "json-render-diagnostics"],
    { cwd: checkout, encoding: "utf8", maxBuffer: Infinity, stdio: ["ignore", "pipe", "inherit"] },
  );
  const artifacts = messages.trim().split("\n").map((line) => JSON.parse(line));
  return artifacts.findLast((artifact) => artifact.executable).executable;
}

/**
 * npm runs scripts in the package's folder, but a path means what it meant where the user typed it.
 * @param {string} file
 * @returns {string}
 */
function asTyped(file) {
  return path.resolve(process.env.INIT_CWD ?? ".", file);
}

const { values: options } = parseArgs({
  options: {
    server: { type: "string" },
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    out: { type: "string", default: "tfshape.vsix" },
  },
});

const server = options.server ? asTyped(options.server) : buildServer();
const serverFolder = path.join(extension, "server");
const packedServer = path.join(serverFolder, options.target.startsWith("win32") ? "tfshape.exe" : "tfshape");
rmSync(serverFolder, { recursive: true, force: true });
mkdirSync(serverFolder);
copyFileSync(server, packedServer);
chmodSync(packedServer, 0o755);
copyFileSync(path.join(checkout, "LICENSE"), path.join(extension, "LICENSE"));

await createVSIX({
  cwd: extension,
  target: options.target,
  packagePath: asTyped(options.out),
  dependencies: false,
  allowMissingRepository: true,
});
