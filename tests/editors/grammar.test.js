import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const files = { "source.terraform": "terraform", "text.terraform-template": "template" };
const source = (scope) => new URL(`../../editors/vscode/syntaxes/${files[scope]}.tmLanguage.json`, import.meta.url);
await oniguruma.loadWASM(readFileSync(new URL(import.meta.resolve("vscode-oniguruma/release/onig.wasm"))));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => JSON.parse(readFileSync(source(scope), "utf8")),
});
const code = await registry.loadGrammar("source.terraform");
const template = await registry.loadGrammar("text.terraform-template");

/** The innermost scope of the character after `‸`. */
function scopeAtCaret(grammar, text) {
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line.replace("‸", ""), state);
    if (line.includes("‸")) {
      return tokens.find((token) => token.endIndex > line.indexOf("‸")).scopes.at(-1);
    }
    state = ruleStack;
  }
}

const cases = [
  ['‸resource "a" "b" {', "entity.name.type"],
  ['resource "a" ‸"b" {', "variable.other.enummember"],
  ["a {\n  ‸calico {}\n}", "entity.name.type"],
  ["‸for_each = 1", "variable.other.property"],
  ["a = { ‸list = 1 }", "variable.other.property"],
  ["a = ‸b == 1", "variable.other.readwrite"],
  ["a = [‸for b in c : b]", "keyword.control"],
  ["a = ‸in-use", "variable.other.readwrite"],
  ["a = ‸var.b", "variable.language"],
  ["a = var.‸string", "variable.other.member"],
  ["a = ‸provider::aws::arn_parse(b)", "support.function"],
  ["type = ‸list(string)", "storage.type"],
  ["a = ‸1.5e3", "constant.numeric"],
  ["a = ‸null", "constant.language"],
  ['a = "b ‸# c"', "string.quoted"],
  ['a = "b\\" ‸c"', "string.quoted"],
  ['a = "$${‸b}"', "string.quoted"],
  ['a = "${‸upper("}")}"', "support.function"],
  ['a = "${f({ b = "}" })} ‸c"', "string.quoted"],
  ['a = "%{ if b }c%{~ ‸endif }"', "keyword.control"],
  ['a = "unclosed\n‸b = 1', "variable.other.property"],
  ["a = <<-END\n  ‸b = ENDS\n  END", "string.unquoted.heredoc"],
  ["a = <<END\n${‸var.b}\nEND", "variable.language"],
  ["a = <<END\nEND\n‸b = 1", "variable.other.property"],
  ["/* a\n‸b = 1 */", "comment.block"],
  ["a = 1 ‸// b", "comment.line"],
  ["‸größe = 1", "variable.other.property"],
];

const templateCases = [
  ['# "it\'s ‸text', "text.terraform-template"],
  ["# ${‸upper(a)}", "support.function"],
  ["$${‸a}", "text.terraform-template"],
  ["%{ ‸for a in b ~}", "keyword.control"],
  ['${jsonencode({\n  a = "}"\n})} ‸b', "text.terraform-template"],
];

for (const [grammar, list] of [
  [code, cases],
  [template, templateCases],
]) {
  for (const [text, scope] of list) {
    test(`${JSON.stringify(text)} is ${scope}`, () => {
      assert.equal(scopeAtCaret(grammar, text).slice(0, scope.length), scope);
    });
  }
}
