import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { TIMEOUT_MS } from "./wait.js";

export const CHECKOUT = path.resolve(import.meta.dirname, "../../..");
export const KOPS = path.join(CHECKOUT, "examples/kops");
export const KOPS_FIXED = path.join(CHECKOUT, "tests/fixes/cases/headline/kops-literal/after/main.tf");
export const LAB = pathFromEnvironment("TFSHAPE_LAB");
export const BINARY = pathFromEnvironment("TFSHAPE_BIN");

function pathFromEnvironment(name) {
  assert.ok(process.env[name], `${name} is not set: run tests/run-lab`);
  return path.resolve(process.env[name]);
}

export function fixture(name) {
  return path.join(CHECKOUT, "tests/editors/fixtures", name);
}

export function read(file) {
  return fs.readFileSync(file, "utf8");
}

/** A new user: an empty home folder, and none of the environment of whoever runs the tests. */
export class User {
  #cleanUps = [];
  #test;

  constructor(test) {
    this.#test = test;
    this.home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tfshape-")));
    const folders = [this.path("bin"), path.join(LAB, "env/bin"), path.join(LAB, "env2/bin")];
    this.env = {
      HOME: this.home,
      PATH: [...folders, process.env.PATH].join(path.delimiter),
      SHELL: "/bin/sh",
      LANG: "C.UTF-8",
      CHECKPOINT_DISABLE: "1",
    };
    fs.mkdirSync(this.path("bin"));
    test.after(async () => {
      for (const cleanUp of this.#cleanUps.reverse()) {
        await cleanUp();
      }
      fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 20 });
    });
  }

  /** Runs `cleanUp` when the test ends, before the home folder goes. */
  onExit(cleanUp) {
    this.#cleanUps.push(cleanUp);
  }

  /** Prints what `describe` returns if the test fails, before its editor is closed. */
  onFailure(describe) {
    this.onExit(async () => this.#test.passed || console.error(await describe().catch(String)));
  }

  path(name) {
    return path.join(this.home, name);
  }

  installBinary() {
    fs.symlinkSync(BINARY, this.path("bin/tfshape"));
  }

  write(name, text, options) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text, options);
    return this.path(name);
  }

  /** Copies a module into the home folder, and returns the path of its `main.tf`. */
  copyModule(source) {
    const folder = this.path(`my modules/${path.basename(source)}`);
    fs.cpSync(source, folder, { recursive: true });
    return path.join(folder, "main.tf");
  }

  async run(program, args, cwd = this.home) {
    const running = promisify(execFile)(program, args, { cwd, env: this.env, timeout: TIMEOUT_MS });
    running.child.stdin.end();
    return (await running).stdout;
  }

  /** Runs lines of the set-up page. */
  follow(lines, cwd = CHECKOUT) {
    return this.run("bash", ["-ec", lines], cwd);
  }

  /** Writes a module whose call of a git repository has a misspelt input on line 3, and returns its `main.tf`. */
  async writeRemoteCall() {
    const remote = path.dirname(this.write("remote/main.tf", 'variable "size" { default = 1 }\n'));
    await this.follow("git init; git add .; git -c user.name=test -c user.email= commit --message first", remote);
    return this.write("caller/main.tf", `module "far" {\n  source = "git::file://${remote}"\n  sise   = 1\n}\n`);
  }

  /** Adds to the helm fixture a block that only the installed provider refuses, and not its bundled schema. */
  addRefusedRelease() {
    const block = `\nresource "helm_release" "long" {\n  name  = "${"a".repeat(54)}"\n  chart = "./chart"\n}\n`;
    this.write("my modules/helm/main.tf", block, { flag: "a" });
  }

  /** Installs the real helm 2.17 into the module that holds `file`. */
  initWithHelm2(file) {
    return this.run("terraform", ["init", `-plugin-dir=${path.join(LAB, "older/plugins")}`], path.dirname(file));
  }
}

/** Ends a child process when the test ends, and waits until it has gone. */
export function stopOnExit(user, child) {
  const exited = new Promise((resolve) => child.once("exit", resolve));
  user.onExit(() => {
    child.kill();
    return exited;
  });
}
