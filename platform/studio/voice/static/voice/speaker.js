// Reads prompts aloud. Without a voice, each lasts about as long as it takes to read.
import { wordsOf } from "./words.js";

const synthesis = globalThis.speechSynthesis;
const READING_PER_WORD = 250;
const SLOWEST_PER_WORD = 800;
const TIME_TO_START = 2500;
const TIME_TO_CANCEL = 80; // Chrome may cancel an utterance that is queued any sooner.
const MOST_FAILURES = 2;
const LONGEST_PIECE = 25; // Words. Chrome's remote voices fall silent after some 14 seconds.

synthesis?.getVoices(); // The first request starts loading them.
addEventListener("pagehide", () => synthesis?.cancel());

export class Speaker {
  isMuted = false;
  #language; #on; #playback; #interrupt;
  #utterance; // One that is garbage-collected never reports its end.
  #failures = 0;

  // `on` has playing(position), played() and voiceless().
  constructor(language, on) {
    [this.#language, this.#on] = [language, on];
  }

  get isPlaying() {
    return Boolean(this.#playback);
  }

  get isAudible() {
    return !this.isMuted && this.#failures < MOST_FAILURES && synthesis?.getVoices().length > 0;
  }

  async play(prompts) {
    const wasSpeaking = synthesis?.speaking;
    this.stop();
    const playback = (this.#playback = Symbol());
    if (wasSpeaking) await new Promise((resolve) => setTimeout(resolve, TIME_TO_CANCEL));
    if (this.#playback !== playback) return;
    for (const [position, { text }] of prompts.entries()) {
      this.#on.playing(position);
      for (const piece of piecesOf(text)) {
        await this.#say(piece);
        if (this.#playback !== playback) return;
      }
    }
    this.#playback = null;
    this.#on.played();
  }

  interject(word) {
    if (this.isAudible && !this.isPlaying) synthesis.speak(this.#utter(word));
  }

  stop() {
    this.#playback = null;
    this.#interrupt?.();
    if (synthesis?.speaking || synthesis?.pending) synthesis.cancel();
  }

  // No event of a synthesiser can be relied on, so a timer stands behind each.
  #say(words) {
    return new Promise((resolve) => {
      let timer, utterance;
      const allow = (delay, action) => {
        clearTimeout(timer);
        timer = setTimeout(action, delay);
      };
      const finish = (this.#interrupt = () => {
        clearTimeout(timer);
        if (utterance) utterance.onstart = utterance.onend = utterance.onerror = null;
        resolve();
      });
      const abandon = () => {
        finish();
        synthesis.cancel();
      };
      const fail = () => {
        this.#failures += 1;
        abandon();
      };
      if (!this.isAudible) {
        if (!this.isMuted) this.#on.voiceless();
        return allow(READING_PER_WORD * words.length, finish);
      }
      utterance = this.#utterance = this.#utter(words.join(" "));
      utterance.onstart = () => {
        this.#failures = 0;
        allow(TIME_TO_START + SLOWEST_PER_WORD * words.length, abandon);
      };
      utterance.onend = finish;
      utterance.onerror = fail;
      allow(TIME_TO_START, fail);
      synthesis.speak(utterance);
    });
  }

  // A local voice starts sooner, and keeps the prompts on this device.
  #utter(text) {
    const utterance = new SpeechSynthesisUtterance(text);
    const local = synthesis.getVoices().filter((voice) => voice.localService && voice.lang.startsWith(this.#language));
    utterance.lang = this.#language;
    utterance.voice = local.find((voice) => voice.default) ?? local[0] ?? null;
    return utterance;
  }
}

function piecesOf(text) {
  const pieces = [];
  for (const words of text.split(/(?<=[.?!])\s+/).map(wordsOf)) {
    while (words.length) pieces.push(words.splice(0, LONGEST_PIECE));
  }
  return pieces;
}
