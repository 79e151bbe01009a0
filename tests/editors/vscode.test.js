import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { MOVES, untilMoved } from "./support/moving.js";
import { pageBlock } from "./support/page.js";
import { SETTINGS, SIDE_FILES, copyStack, copyUnit } from "./support/side-files.js";
import { BINARY, CHECKOUT, KOPS, KOPS_FIXED, User, fixture, read } from "./support/user.js";
import { VsCode, installCode, writeSettings } from "./support/vscode.js";
import { untilEqual } from "./support/wait.js";

const packed = fs.mkdtempSync(path.join(os.tmpdir(), "tfshape-vsix-"));
const ON_SAVE = JSON.parse(pageBlock("formatOnSave"));

before(() => {
  const command = pageBlock("npm run package").trim().split("\n").at(-1);
  const script = `${command} -- --server "$0" --out "$1/tfshape.vsix"`;
  execFileSync("bash", ["-ec", script, BINARY, packed], { cwd: CHECKOUT });
});
after(() => fs.rmSync(packed, { recursive: true }));

async function setUp(t, settings = {}) {
  const user = new User(t);
  installCode(user);
  await user.follow(pageBlock("--install-extension"), packed);
  writeSettings(user, settings);
  return user;
}

test("shows the kops diagnostic, explains it on hover and fixes it", async (t) => {
  const user = await setUp(t);
  const file = user.copyModule(KOPS);
  const code = await VsCode.open(user, file);
  await code.untilErrors(1);
  await code.untilStatus(/kops: .*bundled/);

  await code.command("Problems: Focus on Problems View");
  await code.shows(".markers-panel", "key/value blocks");
  await code.openFile("main.tf");
  await code.keyboard.press("Control+b");

  const line = read(file).split("\n").findIndex((text) => text.includes("external_policies =")) + 1;
  await code.goTo(line, 19);
  await code.command("Show or Focus Hover");
  await code.shows(".monaco-hover", /external_policies\s\{/);
  await code.shows(".monaco-hover", "map-as-blocks");
  await code.keyboard.press("Escape");

  await code.keyboard.press("Control+.");
  await code.shows(".action-widget .focused", "Rewrite");
  await code.keyboard.press("Enter");
  await code.untilText(/key\s=\s"node"/);
  await code.untilErrors(0);
  await code.save(file, read(KOPS_FIXED));
});

test("shows the values of the chosen environment, and a preview that follows the typing", async (t) => {
  const user = await setUp(t, { "editor.hover.above": false });
  const code = await VsCode.open(user, user.copyModule(fixture("shop")));
  await code.page.setViewportSize({ width: 1440, height: 720 });
  await code.untilText(/1\sto\s3\sinstances/);
  await code.find(".statusbar-item", "all environments").click();
  await code.pick("prod");
  await code.shows(".statusbar-item", /tfshape: .* prod\s*$/);
  await code.untilText(/=\s"shop-prod"/);

  await code.keyboard.press("Control+b");
  await code.command("tfshape: Open the Preview to the Side");
  const preview = '.monaco-editor[data-uri^="tfshape-preview:"] .view-lines';
  await code.shows(preview, /in\sprod:\s4\sto\sadd/);
  await code.goTo(14, 38);
  await code.keyboard.press("Delete");
  await code.keyboard.insertText("4");
  await code.shows(preview, /"10\.1\.0\.0\/20"/);

  await code.goTo(14, 3);
  await code.command("Show or Focus Hover");
  await code.shows(".monaco-hover", /prod[^]*"10\.1\.32\.0\/20"\s#\saws_subnet\.app\[2\][^]*dev[^]*"10\.0\.0\.0\/20"/);
  if (process.env.TFSHAPE_SCREENSHOT) {
    await code.page.screenshot({ path: process.env.TFSHAPE_SCREENSHOT, animations: "disabled" });
  }
});

test("completes, renames and formats on save, in a .tofu file", async (t) => {
  const user = await setUp(t, ON_SAVE);
  const file = user.write("module/main.tofu", read(fixture("editing/main.tf")));
  const code = await VsCode.open(user, file);
  await code.shows(".squiggly-inline-unnecessary", "harvest");

  await code.goTo(10, 11);
  await code.keyboard.press("Shift+End");
  await code.keyboard.insertText("local.har");
  await code.keyboard.press("Control+Space");
  await code.accept("harvest");
  await code.untilText(/=\slocal\.harvest/);

  await code.goTo(6, 24);
  await code.keyboard.press("F2");
  await code.page.locator(".rename-box input:focus").fill("fruit");
  await code.keyboard.press("Enter");
  await code.untilText(/variable\s"fruit"/);

  await code.save(file, read(fixture("editing-done.tf")));
});

test("takes the refactorings that keep the infrastructure, and says why one is refused", async (t) => {
  const user = await setUp(t);
  const file = user.copyModule(fixture("moving"));
  const code = await VsCode.open(user, file);
  await code.shows(".squiggly-inline-unnecessary", "unused");
  const bulb = code.find(".lightBulbWidget, [class*=gutter-lightbulb]");
  for (const { line, title, shows, refusal } of MOVES) {
    // VS Code drops a search by key when it starts one by itself, so this takes what the bulb has found.
    await code.goTo(4, 1);
    await bulb.waitFor({ state: "detached" });
    await code.goTo(line, 4);
    await bulb.click();
    // The menu takes no click until the pointer has moved.
    await code.find(".action-widget .monaco-list-row", title).hover({ force: true });
    await code.find(".action-widget .monaco-list-row", title).click();
    await (shows ? code.untilText(shows) : code.untilNotified(refusal));
  }
  // VS Code saves what a refactoring of several files has changed.
  await untilMoved(file);
  await code.untilErrors(0);
});

test("starts for plain HCL, and writes a first resource in an empty module and an untitled buffer", async (t) => {
  const user = await setUp(t, ON_SAVE);
  const file = user.write("module/main.tf", "");
  const code = await VsCode.open(user, user.write("module/job.hcl", "size = var.missing\nport = 1 2\n"));
  await code.untilErrors(1);

  await code.openFile("main.tf");
  await code.keyboard.type("reso");
  await code.accept("resource");
  await code.shows(".statusbar", "Ln 1, Col 11");
  await code.keyboard.type("aws_vpc");
  await code.accept("aws_vpc");
  await code.shows(".statusbar", "(4 selected)");
  await code.keyboard.type("main");
  await code.keyboard.press("Tab");
  await code.keyboard.type("cidr_bl");
  await code.accept("cidr_block");
  await code.untilText(/cidr_block\s=/);
  await code.keyboard.type('"terraform.');
  await code.accept("terraform.workspace");
  await code.untilText(/=\sterraform\.workspace/);
  await code.save(file, 'resource "aws_vpc" "main" {\n  cidr_block = terraform.workspace\n\n}');

  await code.keyboard.press("Control+Alt+n");
  await code.untilFocused("Untitled-1");
  await code.command("Change Language Mode");
  await code.pick("Terraform");
  await code.untilStatus(/uses no provider/);
  await code.keyboard.type('data "aws_ami_ids');
  await code.accept("aws_ami_ids");
  await code.untilText(/owners\s=/);
});

test("completes, explains, follows and renames in a Terragrunt unit, and formats it", async (t) => {
  const user = await setUp(t);
  const code = await VsCode.open(user, copyUnit(user));
  await code.untilErrors(1);
  await code.goTo(15, 36);
  await code.keyboard.press("Shift+End");
  await code.keyboard.type("buc");
  await code.accept("bucket");
  await code.untilErrors(0);
  await code.command("Show or Focus Hover");
  await code.shows(".monaco-hover", "Where the fruit is kept");
  await code.keyboard.press("Escape");

  await code.command("Format Document");
  await code.untilText(/config_path\s=\s/);
  await code.goTo(14, 4);
  await code.keyboard.press("F2");
  await code.page.locator(".rename-box input:focus").fill("title");
  await code.keyboard.press("Enter");
  await code.untilText(/title\s+=\s"shop"/);
  await code.keyboard.press("F12");
  await code.untilText(/variable\s"title"/);
});

test("knows stacks, queries, mocks and a module's settings", async (t) => {
  const user = await setUp(t);
  const file = copyStack(user);
  user.write("my modules/stack/site/settings.tf", SETTINGS);
  const code = await VsCode.open(user, file);
  await code.shows(".statusbar-item", /^\s*Terraform\s*$/);
  await code.goTo(7, 14);
  await code.keyboard.press("Control+Delete");
  await code.keyboard.type("tit");
  await code.accept("title");
  await code.untilText(/\{\stitle\s=\svar\.region/);
  await code.command("Show or Focus Hover");
  await code.shows(".monaco-hover", "Shown above the door");
  await code.keyboard.press("Escape");

  await code.page.locator(".explorer-folders-view").getByRole("treeitem", { name: "site" }).click();
  await code.page.mouse.move(0, 0);
  for (const { name, code: mistake } of SIDE_FILES) {
    await code.openFile(path.basename(name));
    await code.shows(".squiggly-error, .squiggly-warning");
    await code.keyboard.press("Alt+F8");
    await code.shows(".marker-widget", mistake);
    await code.keyboard.press("Escape");
  }

  await code.openFile("settings.tf");
  await code.goTo(7, 1);
  await code.keyboard.type("use_lockf");
  await code.accept("use_lockfile");
  await code.untilText(/use_lockfile\s=/);
  await code.keyboard.press("Escape");
  await code.goTo(3, 1);
  await code.keyboard.type("cloudin");
  await code.accept("cloudinit");
  await code.untilText(/"hashicorp\/cloudinit"/);
});

test("fixes all by command and on save, and checks the JSON forms", async (t) => {
  const user = await setUp(t, ON_SAVE);
  const file = user.copyModule(KOPS);
  const code = await VsCode.open(user, file);
  await code.untilErrors(1);
  await code.command("tfshape: Fix All in This File");
  await code.untilText(/key\s=\s"node"/);
  await code.untilErrors(0);
  await code.keyboard.press("Control+z");
  await code.untilErrors(1);

  await code.save(file, read(KOPS_FIXED));
  await code.untilErrors(0);

  // The mistake is never saved, so the server can only know it from the editor.
  user.write("my modules/kops/more.tf.json", '{"output": {"a": {"value": ""}}}');
  await code.openFile("more.tf.json");
  await code.goTo(1, 29);
  await code.keyboard.insertText("${var.missing}");
  await code.untilErrors(1);
});

test("says that a call is not checked, and fetches its module", async (t) => {
  const user = await setUp(t);
  const code = await VsCode.open(user, await user.writeRemoteCall());
  await code.shows(".statusbar-item", "Not checked: 1 of 1 module call");
  await code.untilStatus(/not installed.*tfshape fetch/);
  await code.command("tfshape: Fetch Modules and Provider Schemas");
  await code.untilErrors(1);
  await code.shows(".statusbar-item", /tfshape\s*$/);
});

test("in Restricted Mode a workspace can neither start a provider nor name a binary", async (t) => {
  const user = await setUp(t);
  const file = user.copyModule(fixture("helm"));
  await user.initWithHelm2(file);
  const serverPath = user.write("my modules/helm/planted", `#!/bin/sh\ntouch "${user.path("ran")}"\n`, { mode: 0o755 });
  const settings = { "tfshape.runProviders": true, "tfshape.serverPath": serverPath };
  user.write("my modules/helm/.vscode/settings.json", JSON.stringify(settings));

  const code = await VsCode.open(user, file, { restricted: true });
  await code.shows(".statusbar", "Restricted Mode");
  await code.untilStatus(/helm: .*bundled[^]*Restricted Mode/);
  await code.shows(".statusbar-item", "tfshape: helm (bundled)");
  await code.command("tfshape: Show Where Schemas Came From");
  await code.shows(".quick-input-list", /bundled/);
  await code.keyboard.press("Escape");
  assert.deepEqual(fs.globSync(".cache/tfshape/**/*helm*", { cwd: user.home }), []);

  await code.command("Workspaces: Manage Workspace Trust");
  await code.page.getByRole("button", { name: /^Trust/ }).first().click();
  await code.untilErrors(1);
  await code.command("View: Close All Editors");
  await code.openFile("main.tf");
  await code.untilStatus(/helm: .*installed.*2\.17/);
  await code.shows(".statusbar-item", /tfshape: helm\s*$/);
  assert.notDeepEqual(fs.globSync(".cache/tfshape/**/*helm*", { cwd: user.home }), []);
  assert.ok(!fs.existsSync(user.path("ran")));
});

test("says what to do when the server is missing or keeps crashing, and recovers", async (t) => {
  const user = await setUp(t);
  const server = user.path("bin/server");
  writeSettings(user, { "tfshape.serverPath": server }, "Machine");
  const code = await VsCode.open(user, user.copyModule(KOPS));
  await code.untilNotified(/could not start its server.*Set tfshape\.serverPath/);

  const crashing = fixture("crashing-server.js");
  user.write("bin/server", `#!/bin/sh\nexec "${process.execPath}" "${crashing}" "$@"\n`, { mode: 0o755 });
  await code.command("tfshape: Restart the Server");
  await code.untilNotified(/keeps crashing/);

  user.write("bin/server", `#!/bin/sh\nexec "${BINARY}" "$@"\n`);
  await code.command("tfshape: Restart the Server");
  await code.untilErrors(1);
  await code.command("Notifications: Show Notifications");
  await code.shows(".notifications-center");
  await untilEqual(() => code.find(".notification-list-item", /keeps crashing|could not start/).count(), 0);
  await code.command("tfshape: Show the Log");
  await code.shows(".output-view .view-lines", /Starting\stfshape\s\d/);
});

test("works beside HashiCorp's extension, and runs init in a terminal", async (t) => {
  const user = await setUp(t, { "tfshape.initProgram": "tofu" });
  const standIn = {
    publisher: "hashicorp",
    name: "terraform",
    version: "0.0.1",
    engines: { vscode: "^1.91.0" },
    contributes: { languages: [{ id: "terraform", extensions: [".tf"] }] },
  };
  const folder = path.dirname(user.write("stand-in/package.json", JSON.stringify(standIn)));
  const vsce = path.join(CHECKOUT, "editors/vscode/node_modules/.bin/vsce");
  await user.run(vsce, ["package", "--no-dependencies", "--allow-missing-repository", "--skip-license"], folder);
  await user.run("code", ["--install-extension", "terraform-0.0.1.vsix"], folder);

  const code = await VsCode.open(user, user.write("module/main.tf", 'output "a" {\n  value = var.missing\n}\n'));
  await code.untilErrors(1);
  await code.command("Notifications: Show Notifications");
  await code.untilNotified(/set terraform\.languageServer\.enable to false/);

  await code.command("tfshape: Run Init for This Module");
  await code.shows(".xterm-rows", /OpenTofu\shas\sbeen\ssuccessfully\sinitialized/);
});

test("serves a template that only a call tells, and one by its name", async (t) => {
  const user = await setUp(t);
  const main = user.copyModule(fixture("templates"));
  const code = await VsCode.open(user, path.join(path.dirname(main), "boot.sh"));
  await code.status.waitFor();
  await code.untilErrors(1);
  await code.goTo(2, 9);
  await code.keyboard.type("x");
  await code.untilErrors(3);
  await code.keyboard.press("Backspace");
  await code.untilErrors(1);
  await code.keyboard.press("Escape");

  await code.openFile("motd.tftpl");
  await code.shows(".statusbar", "Terraform Template");
  await code.untilErrors(2);
  await code.goTo(2, 10);
  await code.keyboard.press("Delete");
  await code.keyboard.press("Delete");
  await code.keyboard.press("Control+Space");
  await code.accept("host");
  await code.untilErrors(0);

  await code.openFile("boot.sh");
  await code.goTo(2, 9);
  await code.keyboard.press("F2");
  await code.page.locator(".rename-box input:focus").fill("region");
  await code.keyboard.press("Enter");
  await code.untilText(/\$\{region\}/);
  await code.keyboard.press("F12");
  await code.untilText(/region\s=\s"north"/);

  await code.openFile("boot.sh");
  await code.command("tfshape: Open the Preview to the Side");
  await code.shows('.monaco-editor[data-uri^="tfshape-preview:"] .view-lines', /echo\snorth/);
});
