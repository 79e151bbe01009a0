import { spawn } from "node:child_process";
import path from "node:path";
import { stopOnExit } from "./user.js";
import { untilEqual } from "./wait.js";

/** A headless Neovim, driven through its own remote commands. */
export class Neovim {
  static async open(user, file) {
    const editor = new Neovim(user);
    const args = ["--headless", "-n", "--listen", editor.socket, file];
    stopOnExit(user, spawn("nvim", args, { cwd: path.dirname(file), env: user.env, stdio: "ignore" }));
    await untilEqual(() => editor.lua("vim.v.vim_did_enter"), 1);
    return editor;
  }

  constructor(user) {
    this.user = user;
    this.socket = user.path("nvim.socket");
  }

  #remote(...args) {
    return this.user.run("nvim", ["--clean", "--headless", "--server", this.socket, ...args]);
  }

  keys(keys) {
    return this.#remote("--remote-send", keys);
  }

  /** The value of a Lua expression. */
  async lua(expression) {
    const quoted = `vim.json.encode({ ${expression} })`.replaceAll("'", "''");
    return JSON.parse(await this.#remote("--remote-expr", `luaeval('${quoted}')`))[0];
  }

  text(buffer = 0) {
    return this.lua(`table.concat(vim.api.nvim_buf_get_lines(${buffer}, 0, -1, false), "\\n") .. "\\n"`);
  }

  /** One `line: code` for each error and warning in the buffer. */
  async problems() {
    const found = await this.lua("vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } })");
    return found.map(({ lnum, code }) => `${lnum + 1}: ${code}`).join("\n");
  }

  async untilAttached() {
    await untilEqual(() => this.lua('#vim.lsp.get_clients({ bufnr = 0, name = "tfshape" })'), 1);
  }

  /** Takes the first completion. `completeopt` must have `menuone`. */
  async complete() {
    await this.keys("<C-x><C-o>");
    await untilEqual(() => this.lua("vim.fn.pumvisible()"), 1);
    await this.keys("<C-y>");
    await untilEqual(() => this.lua("vim.fn.pumvisible()"), 0);
  }

  /** Presses `K`, and returns what the floating window shows. */
  async hover() {
    const window = "vim.b.lsp_floating_preview";
    await this.keys("K");
    await untilEqual(() => this.lua(`${window} ~= nil`), true);
    const text = await this.text(`vim.api.nvim_win_get_buf(${window})`);
    await this.lua(`vim.api.nvim_win_close(${window}, true)`);
    await untilEqual(() => this.lua(`${window} == nil`), true);
    return text;
  }

  async health() {
    await this.lua('vim.cmd("silent checkhealth tfshape")');
    await untilEqual(() => this.lua("vim.bo.filetype"), "checkhealth");
    return this.text();
  }
}
