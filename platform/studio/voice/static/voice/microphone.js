// The browser's recogniser, as one running list of the words that have not been answered yet.
import { revisedLength, wordsOf } from "./words.js";

const Recognition = globalThis.SpeechRecognition ?? globalThis.webkitSpeechRecognition;
const PROBLEMS = {
  "not-allowed": "This page may not use the microphone. Allow it in the address bar, or type instead.",
  "service-not-allowed": "This browser does not allow speech recognition. You can type instead.",
  "audio-capture": "No microphone was found. You can type instead.",
  "language-not-supported": "This browser cannot recognise the app's language. You can type instead.",
  network: "This browser cannot reach its speech service. You can type instead.",
};
const GIVES_UP = "Speech recognition keeps stopping. Another tab may be using it. You can type instead.";
const MOST_FAILURES = 4;
const SHORTEST_SESSION = 1000;
const RETRY_DELAY = 300;

export class Microphone {
  static isSupported = Boolean(Recognition);
  confidence;
  #language; #on; #session; #retry;
  #failures = 0;
  #wasAnsweredEarly = false; // The reply came before the recogniser had settled on its words.
  #carried = []; // Unanswered words from sessions that have ended.
  #results = []; // Since the recogniser started. The list only grows, and its interim end is rewritten.
  #from = 0; // The results before this one are final, and answered.
  #spent = []; // The answered words from there on, as they read at the time.

  // `on` has words() and failed(problem).
  constructor(language, on) {
    [this.#language, this.#on] = [language, on];
  }

  get words() {
    const heard = this.#heard;
    return [...this.#carried, ...heard.slice(revisedLength(this.#spent, heard))];
  }

  get #heard() {
    return this.#results.slice(this.#from).flatMap((result) => result.words);
  }

  // Restarting the recogniser at each reply would be simpler, but would miss a caller who goes on.
  answered(wordsLeft) {
    this.keepLast(wordsLeft);
    this.#wasAnsweredEarly = this.#spent.length > 0 && !this.words.length;
  }

  keepLast(count) {
    const fresh = this.words.length - this.#carried.length;
    const heard = this.#heard;
    this.#carried = count > fresh ? this.#carried.slice(fresh - count) : [];
    this.#spent = heard.slice(0, heard.length - Math.min(count, fresh));
    while (this.#results[this.#from]?.isFinal && this.#results[this.#from].words.length <= this.#spent.length) {
      this.#spent.splice(0, this.#results[this.#from++].words.length);
    }
  }

  start() {
    if (this.#session) return;
    const session = (this.#session = new Recognition());
    const began = performance.now();
    let error;
    session.lang = this.#language;
    session.interimResults = true;
    session.continuous = !/Android/.test(navigator.userAgent); // There it gives each phrase twice.
    session.onresult = ({ results }) => this.#take(results);
    session.onerror = (event) => {
      error = event.error;
      if (error in PROBLEMS && error !== "network") this.#fail(PROBLEMS[error]);
    };
    // A session ends by itself: after `no-speech`, after a lost connection, or just with time.
    session.onend = () => {
      this.stop();
      const hasFailed = error === "network" || performance.now() - began < SHORTEST_SESSION;
      if (!hasFailed) this.#failures = 0;
      else if (++this.#failures >= MOST_FAILURES) return this.#fail(PROBLEMS[error] ?? GIVES_UP);
      this.#retry = setTimeout(() => this.start(), hasFailed ? RETRY_DELAY : 0);
    };
    session.start();
  }

  stop() {
    clearTimeout(this.#retry);
    const session = this.#session;
    if (!session) return;
    session.onresult = session.onerror = session.onend = this.#session = null;
    session.abort();
    this.#wasAnsweredEarly = false;
    [this.#carried, this.#results, this.#from, this.#spent] = [this.words, [], 0, []];
  }

  #take(results) {
    this.#failures = 0;
    this.#results = Array.from(results, (result) => ({ words: wordsOf(result[0].transcript), isFinal: result.isFinal }));
    const isFinal = this.#results.at(-1)?.isFinal;
    // New words come as interim results first, so this only rewords what has been answered.
    if (this.#wasAnsweredEarly && isFinal) this.keepLast(0);
    if (isFinal || this.words.length) this.#wasAnsweredEarly = false;
    // An interim result's confidence is a placeholder, and so is a zero.
    this.confidence = (isFinal && results[results.length - 1][0].confidence) || undefined;
    this.#on.words();
  }

  #fail(problem) {
    this.stop();
    this.#failures = 0;
    this.#on.failed(problem);
  }
}
