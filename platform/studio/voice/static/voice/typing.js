// A text box as a recogniser: each finished word is a micro-turn, and keystrokes are the voice.
import { wordsOf } from "./words.js";

const HOLD = 1000; // People pause longer between keys than between sounds.

export class Typing {
  isHolding = false;
  #box; #on; #timer;
  #entered = []; // Words that have left the box, but still count in this turn's text.

  // `on` has sound(), words({ isEnd }) and silence().
  constructor(box, on, signal) {
    [this.#box, this.#on] = [box, on];
    box.addEventListener("input", () => this.#typed(), { signal });
    box.form.addEventListener("submit", () => this.#enter(), { signal });
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  get words() {
    const words = wordsOf(this.#box.value);
    if (this.isHolding && /\S$/.test(this.#box.value)) words.pop(); // It is still being typed.
    return [...this.#entered, ...words];
  }

  hold() {
    this.isHolding = true;
    this.#on.sound();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#release(false), HOLD);
  }

  // The first `count` words have been answered. Any that follow them in the box stay.
  spend(count) {
    const inBox = Math.max(count - this.#entered.length, 0);
    if (inBox) this.#box.value = this.#box.value.replace(new RegExp(`^\\s*(\\S+\\s*){0,${inBox}}`), "");
    this.#entered = [];
  }

  // The server counts words by position, so those it has seen must not be taken back.
  setAside() {
    this.#entered.push(...wordsOf(this.#box.value));
    this.#box.value = "";
  }

  #typed() {
    this.hold();
    this.#on.words({ isEnd: false });
  }

  #enter() {
    if (this.#box.readOnly || !this.#box.value.trim()) return;
    this.setAside();
    this.#release(true);
  }

  #release(isEnd) {
    clearTimeout(this.#timer);
    this.isHolding = false;
    this.#on.words({ isEnd });
    this.#on.silence();
  }
}
