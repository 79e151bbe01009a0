import assert from "node:assert/strict";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { Helix } from "./support/helix.js";
import { MOVES, untilMoved } from "./support/moving.js";
import { pageBlock } from "./support/page.js";
import { SETTINGS, SIDE_FILES, copyStack, copyUnit } from "./support/side-files.js";
import { KOPS, KOPS_FIXED, User, fixture, read } from "./support/user.js";
import { untilEqual } from "./support/wait.js";

const LANGUAGES = ".config/helix/languages.toml";
const ONE_PROBLEM = / NOR .*● 1 /;

async function setUp(t) {
  const user = new User(t);
  user.installBinary();
  const health = await user.follow(pageBlock("hx --health hcl"));
  assert.match(stripVTControlCharacters(health), /✓ tfshape: .*bin\/tfshape/);
  return user;
}

test("shows the kops diagnostic, explains it on hover and fixes it", async (t) => {
  const user = await setUp(t);
  const file = user.copyModule(KOPS);
  const hx = await Helix.open(user, file);
  await hx.untilShows(ONE_PROBLEM);
  await hx.type("]d");
  await hx.untilShows(/map-as-blocks/);

  const example = /external_policies \{/;
  await hx.type(" k");
  await hx.untilShows(example);
  await hx.escape(example);

  await hx.type(" a");
  await hx.untilShows(/Rewrite/);
  await hx.press("Enter");
  await hx.untilShows(/key = "node"/);
  await hx.command("write");
  await untilEqual(() => read(file), read(KOPS_FIXED));
});

test("shows the values of the chosen environment, and a preview that follows the typing", async (t) => {
  const user = await setUp(t);
  user.write(".config/helix/config.toml", pageBlock("display-inlay-hints"));
  const hx = await Helix.open(user, user.copyModule(fixture("shop")));
  await hx.untilShows(/1 to 3 instances/);

  await hx.type("4gg a");
  await hx.untilShows(/Open the preview[^]*`dev`[^]*`prod`/);
  await hx.press("Up");
  await hx.press("Enter");
  await hx.type("14ggf8;r4");
  await hx.untilShows(/= "shop-prod"/);

  await hx.type("14gggs k");
  const values = /"10\.1\.32\.0\/20" # aws_subnet\.app\[2\]/;
  await hx.untilShows(values);
  await hx.escape(values);

  await hx.type("4gg a");
  await hx.untilShows(/Open the preview[^]*`dev`[^]*all environments/);
  for (const key of ["Up", "Up", "Up", "Enter"]) {
    await hx.press(key);
  }
  await hx.untilShows(/in prod: 4 to add[^]*"10\.1\.16\.0\/20"/);
  await hx.type(" wh14ggf4;r6");
  await hx.untilShows(/"10\.1\.4\.0\/22"/);
});

test("completes, renames and formats on save, in a .tofu file", async (t) => {
  const user = await setUp(t);
  user.write(LANGUAGES, pageBlock("config.tfshape"), { flag: "a" });
  const file = user.write("module/main.tofu", read(fixture("editing/main.tf")));
  const hx = await Helix.open(user, file);
  // The hint on the unused local shows that the server is ready.
  await hx.untilShows(/● +6 /);

  await hx.type("10ggglmiwclocal.har");
  await hx.untilShows(/local\.har\b[^]*harvest/);
  await hx.press("Tab");
  await hx.press("Enter");
  await hx.untilShows(/value = local\.harvest/);
  await hx.escape(/ INS /);

  await hx.type("6ggglhh r");
  await hx.untilShows(/rename-to: ?crop/);
  await hx.press("C-u");
  await hx.type("fruit");
  await hx.press("Enter");
  await hx.untilShows(/variable "fruit"/);

  await hx.command("write");
  await untilEqual(() => read(file), read(fixture("editing-done.tf")));
});

test("takes the refactorings that keep the infrastructure, and says why one is refused", async (t) => {
  const user = await setUp(t);
  const file = user.copyModule(fixture("moving"));
  const hx = await Helix.open(user, file);
  await hx.untilShows(/● +26 /);
  for (const { line, title, shows, refusal } of MOVES) {
    await hx.type(`${line}G a`);
    await hx.untilShows(new RegExp(title));
    const rows = (await hx.screen()).split("\n");
    // The menu starts below the cursor's line.
    for (let row = line; !rows[row].includes(title); row++) {
      await hx.press("Down");
    }
    await hx.press("Enter");
    await hx.untilShows(shows ?? refusal);
  }
  await hx.command("write-all");
  await untilMoved(file);
});

test("completes a reference between quotes", async (t) => {
  const user = await setUp(t);
  const file = user.write("module/main.tf", 'locals {\n  crop = 1\n}\noutput "a" {\n  value = ""\n}\n');
  const hx = await Helix.open(user, file);
  await hx.untilShows(/● +2 /);
  await hx.type("5ggglilocal.");
  await hx.untilShows(/local\.crop/);
  await hx.press("Tab");
  await hx.press("Enter");
  await hx.untilShows(/value = local\.crop *\n/);
});

test("fetches the module of a call that is not checked", async (t) => {
  const user = await setUp(t);
  const hx = await Helix.open(user, await user.writeRemoteCall());
  await hx.untilShows(/● +[12] /);
  await hx.type(" a");
  await hx.untilShows(/Fetch the missing/);
  await hx.press("Enter");
  await hx.untilShows(ONE_PROBLEM);
});

test("checks a .tfvars file", async (t) => {
  const user = await setUp(t);
  user.write("module/main.tf", 'variable "size" {\n  type = number\n}\n');
  const hx = await Helix.open(user, user.write("module/terraform.tfvars", "size = []\n"));
  await hx.untilShows(ONE_PROBLEM);
  await hx.type("]d");
  await hx.untilShows(/type-mismatch/);
});

test("completes, explains, follows and renames in a Terragrunt unit, and formats it", async (t) => {
  const user = await setUp(t);
  const hx = await Helix.open(user, copyUnit(user));
  await hx.untilShows(ONE_PROBLEM);
  await hx.type("15ggglmiwcbuc");
  await hx.untilShows(/bucket +(field|property)/);
  await hx.press("Tab");
  await hx.press("Enter");
  await hx.untilShows(/outputs\.bucket/);
  await hx.escape(/ INS /);
  await hx.type("15ggglh k");
  await hx.untilShows(/"crates"/);
  await hx.escape(/"crates"/);

  await hx.type("14gggs r");
  await hx.untilShows(/rename-to: ?label/);
  await hx.press("C-u");
  await hx.type("title");
  await hx.press("Enter");
  await hx.untilShows(/title += "shop"/);
  await hx.command("write");
  await hx.untilShows(/config_path = /);
  await hx.type("14gggsgd");
  await hx.untilShows(/variable "title"/);
});

test("knows stacks, queries, mocks and a module's settings", async (t) => {
  const user = await setUp(t);
  const hx = await Helix.open(user, copyStack(user));
  await hx.untilShows(ONE_PROBLEM);
  await hx.type("]dctit");
  await hx.untilShows(/Shown above the door|title +(field|property)/);
  await hx.press("Tab");
  await hx.press("Enter");
  await hx.untilShows(/\{ title = var\.region/);
  await hx.escape(/ INS /);

  for (const { name, code } of SIDE_FILES) {
    await hx.command(`open ${name}`);
    await hx.untilShows(new RegExp(` NOR +${name} .*● 1 `));
    await hx.type("]D");
    await hx.untilShows(new RegExp(code));
  }

  await hx.command(`open ${user.write("module/main.tf", SETTINGS)}`);
  await hx.untilShows(/required_providers/);
  await hx.type("7ggiuse_lockf");
  await hx.untilShows(/use_lockfile/);
  await hx.press("Tab");
  await hx.untilShows(/Locks the state/);
  await hx.press("Enter");
  await hx.escape(/ INS /);
  await hx.type("3ggicloudin");
  await hx.untilShows(/cloudinit/);
  await hx.press("Tab");
  await hx.press("Enter");
  await hx.untilShows(/source += "hashicorp\/cloudinit"/);
});

test("switches to the installed schema when terraform init runs", async (t) => {
  const user = await setUp(t);
  const file = user.copyModule(fixture("helm"));
  user.write("my modules/helm/main.tf", "\nlocals {\n  unused = 1\n}\n", { flag: "a" });
  user.addRefusedRelease();
  const hx = await Helix.open(user, file);
  await hx.untilShows(/● +9 /);
  const bundled = /bundled schema/;
  await hx.type("5gggs k");
  await hx.untilShows(bundled);
  await hx.escape(bundled);
  assert.doesNotMatch(await hx.screen(), ONE_PROBLEM);

  await user.initWithHelm2(file);
  await hx.untilShows(/ NOR .*● 2 /);
  await hx.untilShows(/block-as-argument/);
  await hx.type(" k");
  await hx.untilShows(/installed.*2\.17/);
});

test("checks, completes and renames in a template", async (t) => {
  const user = await setUp(t);
  const main = user.copyModule(fixture("templates"));
  const hx = await Helix.open(user, main.replace("main.tf", "motd.tftpl"));
  await hx.untilShows(ONE_PROBLEM);
  await hx.type("2ggglhmiwcho");
  await hx.untilShows(/host +variable/);
  await hx.press("Tab");
  await hx.press("Enter");
  await hx.untilShows(/Call \$\{host\}/);
  await hx.escape(/ INS /);

  await hx.type("2ggglh r");
  await hx.untilShows(/rename-to: ?host/);
  await hx.press("C-u");
  await hx.type("machine");
  await hx.press("Enter");
  await hx.untilShows(/Welcome \$\{machine\}/);
  await hx.type(" a");
  await hx.untilShows(/Open the preview/);
  await hx.press("Enter");
  await hx.untilShows(/Call press/);
  await hx.type(" wh2ggglhgd");
  await hx.untilShows(/machine = "press"/);
});
