import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { MOVES, untilMoved } from "./support/moving.js";
import { Neovim } from "./support/neovim.js";
import { pageBlock } from "./support/page.js";
import { SETTINGS, SIDE_FILES, copyStack, copyUnit } from "./support/side-files.js";
import { CHECKOUT, KOPS, KOPS_FIXED, User, fixture, read } from "./support/user.js";
import { untilEqual, untilMatch } from "./support/wait.js";

const INIT = ".config/nvim/init.lua";

async function setUp(t) {
  const user = new User(t);
  user.installBinary();
  await user.follow(pageBlock("nvim/pack"));
  return user;
}

test("shows the kops diagnostic, explains it on hover and fixes it", async (t) => {
  const user = await setUp(t);
  const file = user.copyModule(KOPS);
  const nvim = await Neovim.open(user, file);
  await untilMatch(() => nvim.problems(), /^\d+: map-as-blocks$/);

  await nvim.keys("]d");
  assert.match(await nvim.hover(), /external_policies \{\s+key\s+=/);

  // `gra` would stop at a prompt, where Neovim answers no remote command.
  await nvim.lua("vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })");
  await untilEqual(() => nvim.problems(), "");
  await nvim.keys(":silent write<CR>");
  await untilEqual(() => read(file), read(KOPS_FIXED));
});

test("says that a call is not checked, and fetches its module", async (t) => {
  const user = await setUp(t);
  const nvim = await Neovim.open(user, await user.writeRemoteCall());
  await nvim.untilAttached();
  assert.match(await nvim.health(), /Not checked: 1 of 1 module call/);
  await nvim.lua('vim.cmd("silent close")');

  await nvim.lua('vim.lsp.buf.code_action({ apply = true, filter = function(it) return it.title:find("Fetch") end })');
  await untilEqual(() => nvim.problems(), "3: unknown-argument");
});

test("shows the values of the chosen environment, and a preview that follows the typing", async (t) => {
  const user = await setUp(t);
  user.write(INIT, pageBlock("inlay_hint"), { flag: "a" });
  const nvim = await Neovim.open(user, user.copyModule(fixture("shop")));
  const hints = async () => (await nvim.lua("vim.lsp.inlay_hint.get({ bufnr = 0 })")).map((it) => it.inlay_hint.label).join();
  await untilMatch(hints, /1 to 3 instances/);
  assert.deepEqual(await nvim.lua('vim.fn.getcompletion("TfshapeEnvironment ", "cmdline")'), ["dev", "prod"]);
  await nvim.keys(":TfshapeEnvironment prod<CR>");
  await untilMatch(hints, /= "shop-prod"/);

  await nvim.keys(":TfshapePreview<CR>");
  const preview = () => nvim.text('vim.fn.bufnr("tfshape://")');
  await untilMatch(preview, /in prod: 4 to add/);
  await nvim.keys("14Gf8r4");
  await untilMatch(preview, /"10\.1\.32\.0\/20"/);

  await nvim.keys("^");
  assert.match(await nvim.hover(), /prod[^]*"10\.1\.32\.0\/20" # aws_subnet\.app\[2\][^]*dev[^]*"10\.0\.0\.0\/20"/);
  assert.equal(await nvim.lua("vim.v.errmsg"), "");
});

test("completes, renames and formats on save", async (t) => {
  const user = await setUp(t);
  user.write(INIT, pageBlock("BufWritePre"), { flag: "a" });
  const file = user.copyModule(fixture("editing"));
  const nvim = await Neovim.open(user, file);
  await nvim.untilAttached();

  await nvim.keys("10G$ciwlocal.har<C-x><C-o>");
  await untilMatch(() => nvim.text(), /value = local\.harvest/);
  await nvim.keys("<Esc>6Gfc");
  await nvim.lua('vim.lsp.buf.rename("fruit")');
  await untilMatch(() => nvim.text(), /variable "fruit"/);

  await nvim.keys(":silent write<CR>");
  await untilEqual(() => read(file), read(fixture("editing-done.tf")));
});

test("takes the refactorings that keep the infrastructure, and says why one is refused", async (t) => {
  const user = await setUp(t);
  const file = user.copyModule(fixture("moving"));
  const nvim = await Neovim.open(user, file);
  await nvim.untilAttached();
  for (const { line, title, shows, refusal } of MOVES) {
    await nvim.lua(`vim.fn.cursor(${line}, 1)`);
    const filter = `function(action) return action.title:find("${title}", 1, true) ~= nil end`;
    await nvim.lua(`vim.lsp.buf.code_action({ apply = true, filter = ${filter} })`);
    await untilMatch(() => (shows ? nvim.text() : nvim.lua('vim.fn.execute("messages")')), shows ?? refusal);
  }
  await nvim.keys("<Esc>:silent wall<CR>");
  await untilMoved(file);
  await untilEqual(() => nvim.problems(), "");
});

test("completes a reference between quotes", async (t) => {
  const user = await setUp(t);
  const file = user.write("module/main.tf", 'variable "crop" {}\noutput "a" {\n  value = ""\n}\n');
  const nvim = await Neovim.open(user, file);
  await nvim.untilAttached();
  await nvim.lua('vim.lsp.completion.enable(true, vim.lsp.get_clients()[1].id, 0), vim.cmd("set completeopt=menuone")');
  await nvim.keys("3G$ivar.c<C-x><C-o>");
  await untilEqual(() => nvim.lua("vim.fn.pumvisible()"), 1);
  await nvim.keys("<C-y>");
  await untilMatch(() => nvim.text(), /value = "\$\{var\.crop\}"\n/);
});

test("completes, explains, follows and renames in a Terragrunt unit, and formats it", async (t) => {
  const user = await setUp(t);
  const file = copyUnit(user);
  const nvim = await Neovim.open(user, file);
  await untilEqual(() => nvim.problems(), "15: unknown-attribute");
  await nvim.lua('vim.cmd("set completeopt=menuone")');
  await nvim.keys("15G$ciwbuc");
  await nvim.complete();
  await untilMatch(() => nvim.text(), /outputs\.bucket/);
  await nvim.keys("<Esc>b");
  await untilEqual(() => nvim.problems(), "");
  assert.match(await nvim.hover(), /"crates"[^]*Where the fruit is kept/);

  await nvim.keys("14G^");
  await nvim.lua('vim.lsp.buf.rename("title")');
  await untilMatch(() => nvim.text(), /title += "shop"/);
  await nvim.lua("vim.lsp.buf.format({ timeout_ms = 60000 })");
  await untilMatch(() => nvim.text(), /config_path = /);
  await nvim.lua("vim.lsp.buf.definition()");
  await untilMatch(() => nvim.text(), /^variable "title"/);
});

test("knows stacks, queries, mocks and a module's settings", async (t) => {
  const user = await setUp(t);
  const nvim = await Neovim.open(user, copyStack(user));
  await untilEqual(() => nvim.problems(), "7: unknown-argument");
  await nvim.lua('vim.cmd("set completeopt=menuone")');
  await nvim.keys("7G0ftftciwtit");
  await nvim.complete();
  await untilMatch(() => nvim.text(), /\{ title = var\.region/);
  await nvim.keys("<Esc>b");
  await untilEqual(() => nvim.problems(), "");
  assert.match(await nvim.hover(), /Shown above the door/);

  for (const { name, line, code } of SIDE_FILES) {
    await nvim.lua(`vim.cmd("silent hide edit ${name}")`);
    await untilEqual(() => nvim.problems(), `${line}: ${code}`);
  }

  await nvim.lua(`vim.cmd("silent hide edit ${user.write("module/main.tf", SETTINGS)}")`);
  await nvim.untilAttached();
  await nvim.keys("7Giuse_lockf");
  await nvim.complete();
  await untilMatch(() => nvim.text(), /use_lockfile = /);
  await nvim.keys("true<Esc>^");
  assert.match(await nvim.hover(), /Locks the state/);
  await nvim.keys("3Gicloudin");
  await nvim.complete();
  await untilMatch(() => nvim.text(), /source += "hashicorp\/cloudinit"/);
});

test("switches to the installed schema when terraform init runs", async (t) => {
  const user = await setUp(t);
  const file = user.copyModule(fixture("helm"));
  user.addRefusedRelease();
  const nvim = await Neovim.open(user, file);
  await nvim.untilAttached();
  await nvim.keys("5G^");
  assert.match(await nvim.hover(), /bundled/);
  assert.equal(await nvim.problems(), "");

  await user.initWithHelm2(file);
  await untilEqual(() => nvim.problems(), "5: block-as-argument\n9: provider-validation");
  assert.match(await nvim.hover(), /installed.*2\\?\.17/);
});

test("attaches to each of Terraform's files, and to no other JSON", async (t) => {
  const user = await setUp(t);
  const nvim = await Neovim.open(user, user.write("module/package.json", "{}"));
  const filetypes = {
    "empty.tf": "terraform",
    "main.tofu": "terraform",
    "main.tftest.hcl": "terraform",
    "main.tfcomponent.hcl": "terraform",
    "main.tfquery.hcl": "terraform",
    "terraform.tfvars": "terraform-vars",
    "terragrunt.hcl": "hcl",
    "main.tf.json": "json",
    "terraform.tfvars.json": "json",
  };
  for (const [name, filetype] of Object.entries(filetypes)) {
    user.write(`module/${name}`, filetype === "json" ? "{}" : "");
    await nvim.lua(`vim.cmd("silent split ${name} | resize")`);
    assert.equal(await nvim.lua("vim.bo.filetype"), filetype, name);
    await nvim.untilAttached();
  }
  assert.equal(await nvim.lua('#vim.lsp.get_clients({ bufnr = vim.fn.bufnr("package.json") })'), 0);
});

test("installs with vim.pack, and reports its health", async (t) => {
  const user = new User(t);
  user.installBinary();
  // vim.pack installs a default branch, which the checkout may not have.
  const repository = user.path("tfshape");
  cpSync(path.join(CHECKOUT, "editors/neovim"), path.join(repository, "editors/neovim"), { recursive: true });
  await user.follow("git init && git add . && git -c user.name=test -c user.email= commit -m test", repository);
  user.write(INIT, pageBlock("vim.pack.add").replace("/path/to/tfshape", repository));
  const nvim = await Neovim.open(user, user.copyModule(KOPS));
  await untilMatch(() => nvim.problems(), /map-as-blocks/);

  const health = await nvim.health();
  assert.match(health, /OK tfshape \d/);
  assert.match(health, /OK kops: .*bundled/);
  assert.doesNotMatch(health, /WARNING|ERROR/);
});

test("says what to do when the binary is missing", async (t) => {
  const user = await setUp(t);
  user.write(INIT, 'vim.lsp.config("tfshape", { cmd = { "no-such-tfshape" } })', { flag: "a" });
  const nvim = await Neovim.open(user, user.write("notes.txt", ""));
  assert.match(await nvim.health(), /ERROR `no-such-tfshape` was not found[^]*cargo install/);
});

test("serves a template by its name, and one that only a call tells", async (t) => {
  const user = await setUp(t);
  const main = user.copyModule(fixture("templates"));
  const nvim = await Neovim.open(user, path.join(path.dirname(main), "motd.tftpl"));
  await untilEqual(() => nvim.problems(), "2: template-file");
  await untilEqual(() => nvim.lua("vim.lsp.semantic_tokens.get_at_pos(0, 0, 8)[1].type"), "keyword");
  await nvim.keys("2Gf{lct}ho<C-x><C-o>");
  await untilMatch(() => nvim.text(), /Call \$\{host\}/);
  await nvim.keys("<Esc>");
  await untilEqual(() => nvim.problems(), "");

  await nvim.keys(":TfshapePreview<CR>");
  await untilMatch(() => nvim.text('vim.fn.bufnr("tfshape://")'), /Welcome press\nCall press/);
  await nvim.keys("A now<Esc>");
  await untilMatch(() => nvim.text('vim.fn.bufnr("tfshape://")'), /Call press now/);

  await nvim.lua('vim.cmd("silent split boot.sh")');
  await nvim.untilAttached();
  assert.equal(await nvim.lua("vim.bo.filetype"), "sh");
  await nvim.keys("2Gf{l");
  assert.match(await nvim.hover(), /zone: string/);
  await nvim.lua('vim.lsp.buf.rename("region")');
  await untilMatch(() => nvim.text(), /\$\{region\}/);
  assert.match(await nvim.text('vim.fn.bufnr("main.tf")'), /region = "north"/);
});

test("starts for a template that is opened before its module", async (t) => {
  const user = await setUp(t);
  const main = user.copyModule(fixture("templates"));
  const nvim = await Neovim.open(user, path.join(path.dirname(main), "boot.sh"));
  await nvim.untilAttached();
  await nvim.keys("Go${missing}<Esc>");
  await untilEqual(() => nvim.problems(), "3: template-file");
  await nvim.lua('vim.cmd("silent split main.tf")');
  await nvim.untilAttached();
  assert.equal(await nvim.lua("#vim.lsp.get_clients()"), 1);
});
