import path from "node:path";
import { untilMatch } from "./wait.js";

/** Helix in a tmux server of its own. */
export class Helix {
  static async open(user, file) {
    const editor = new Helix(user);
    await editor.#tmux("new-session", "-d", "-x", "180", "-y", "60", "-c", path.dirname(file), "hx", file);
    user.onExit(() => editor.#tmux("kill-server"));
    await editor.untilShows(/ NOR /);
    return editor;
  }

  constructor(user) {
    this.user = user;
  }

  #tmux(...args) {
    return this.user.run("tmux", ["-u", "-f", "/dev/null", "-S", this.user.path("tmux.socket"), ...args]);
  }

  type(text) {
    return this.#tmux("send-keys", "-l", text);
  }

  press(key) {
    return this.#tmux("send-keys", key);
  }

  screen() {
    return this.#tmux("capture-pane", "-p");
  }

  untilShows(pattern) {
    return untilMatch(() => this.screen(), pattern);
  }

  /** A terminal reads Escape and a key close behind it as Alt, so this waits for a sign that Escape has arrived. */
  async escape(closes) {
    await this.press("Escape");
    await this.untilShows(new RegExp(`^(?![^]*(?:${closes.source}))`));
  }

  async command(command) {
    await this.type(`:${command}`);
    await this.press("Enter");
  }
}
