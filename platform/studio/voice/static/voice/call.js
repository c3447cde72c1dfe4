// One call: joins the microphone, the text box and the speaker to the line. It draws nothing.
//
// Its events are the server's messages (speak, wait, repeat, stop), and: words, floor, typed,
// unheard, notice, deaf, dropped and closed.
import { sortOutEcho, withoutRepeats } from "./echo.js";
import { Line } from "./line.js";
import { Microphone } from "./microphone.js";
import { Speaker } from "./speaker.js";
import { Typing } from "./typing.js";
import { wordsOf } from "./words.js";

// A recogniser goes on reporting a prompt after its end. We allow longer once it has been heard.
const [ECHO_TAIL, HEARD_ECHO_TAIL] = [500, 1500];
const TIME_TO_BE_HEARD = 1500;
const LONGEST_TEXT = 2000;

export class Call extends EventTarget {
  expect = {};
  #line; #microphone; #speaker; #typing; #echoTimer; #unheardTimer;
  #closing = new AbortController();
  #hasHeadphones = false;
  #turn = 0;
  #text = ""; // All that has been sent in this turn.
  #passedOver = 0; // How many of its words the server is known to have ignored.
  #isLive = false;
  #isHeard = false;
  #spoken = [];
  #repeats = [];
  #echoOf = []; // The words of the prompt that the microphone may be hearing.
  #echoed = 0;

  constructor({ stream, key }, { language, strategy, box }) {
    super();
    this.#microphone = new Microphone(language, {
      words: () => this.#sendSpoken(),
      failed: (problem) => this.#emit("deaf", problem),
    });
    this.#speaker = new Speaker(language, {
      playing: (prompt) => this.#send("playing", { prompt }),
      played: () => this.#played(),
      voiceless: () => this.#emit("notice", "This browser has no voice, so replies are only shown."),
    });
    const keystrokes = {
      sound: () => this.#voice("sound"),
      silence: () => this.#voice("silence"),
      words: ({ isEnd }) => this.#sendTyped(isEnd),
    };
    this.#typing = new Typing(box, keystrokes, this.#closing.signal);
    this.#line = new Line(stream, { key, strategy }, {
      message: (message) => this.#receive(message),
      dropped: () => this.#dropped(),
      closed: (problem) => this.#closed(problem),
    });
  }

  get said() {
    return wordsOf(this.#text).slice(this.#passedOver).join(" ");
  }

  get isAudible() {
    return this.#speaker.isAudible;
  }

  get isPlaying() {
    return this.#speaker.isPlaying;
  }

  get isHolding() {
    return this.#typing.isHolding;
  }

  on(type, listener) {
    this.addEventListener(type, ({ detail }) => listener(detail));
  }

  configure({ listens, speaks, headphones }) {
    this.#hasHeadphones = headphones;
    this.#speaker.isMuted = !speaks;
    if (listens && !this.#closing.signal.aborted) this.#microphone.start();
    else this.#microphone.stop();
  }

  holdFloor() {
    this.#typing.hold();
  }

  press(digits) {
    this.#send("keys", { digits });
  }

  hangUp() {
    this.#stopListening();
    this.#speaker.stop();
    this.#line.hangUp();
  }

  #receive(message) {
    const { type } = message;
    if (type === "error") return this.#emit("notice", message.error.message);
    if (type === "speak") return this.#speak(message);
    if (type === "wait") this.#isHeard = true;
    if (type === "stop") this.#stopPrompts();
    if (type === "repeat") this.#repeat(message.say);
    this.#emit(type, message);
  }

  #speak(reply) {
    const [isResumed, sent] = [reply.turn === this.#turn, wordsOf(this.#text).length];
    const used = isResumed ? 0 : (reply.words ?? sent);
    const wasTyped = sent > this.#spoken.length;
    this.#microphone.answered(reply.words && !wasTyped ? Math.max(sent - used, 0) : 0);
    this.#typing.spend(used - this.#spoken.length);
    clearTimeout(this.#echoTimer);
    clearTimeout(this.#unheardTimer);
    [this.#turn, this.expect, this.#isLive] = [reply.turn, reply.expect ?? {}, true];
    [this.#text, this.#spoken, this.#repeats] = ["", [], []];
    [this.#isHeard, this.#passedOver, this.#echoed] = [false, 0, 0];
    this.#echoOf = this.#mayEcho ? wordsOf(reply.say) : [];
    this.#emit("speak", { ...reply, isResumed });
    this.#speaker.play(reply.prompts ?? [{ text: reply.say }]);
    this.#emit("floor");
    if (!this.#typing.isHolding) this.#sendTyped(false);
  }

  #played() {
    this.#send("played");
    this.#afterPrompts();
  }

  #stopPrompts() {
    this.#speaker.stop();
    this.#afterPrompts();
  }

  #afterPrompts() {
    clearTimeout(this.#echoTimer);
    this.#echoOf = this.#echoOf.slice(this.#echoed);
    this.#echoTimer = setTimeout(() => (this.#echoOf = []), this.#echoed ? HEARD_ECHO_TAIL : ECHO_TAIL);
    this.#sendSpoken();
    this.#emit("floor");
  }

  get #mayEcho() {
    return this.isAudible && !this.#hasHeadphones;
  }

  #repeat(word) {
    if (this.#mayEcho) this.#repeats.push({ word, after: this.#spoken.length });
    this.#speaker.interject(word);
  }

  #sendSpoken() {
    if (this.#typing.words.length) return; // Typed words follow the spoken ones, which must stay put.
    if (this.#echoOf.length && !this.#spoken.length) {
      const { words } = this.#microphone;
      const { echo, isCaller } = sortOutEcho(words, this.#echoOf);
      if (echo) this.#microphone.keepLast(words.length - echo);
      this.#echoed += echo;
      if (this.isPlaying && !isCaller) return;
    }
    this.#spoken = withoutRepeats(this.#microphone.words, this.#repeats);
    this.#sendWords(this.#spoken, { confidence: this.#microphone.confidence });
  }

  #sendTyped(isEnd) {
    const typed = this.#typing.words;
    clearTimeout(this.#unheardTimer);
    if (typed.length) this.#emit("typed");
    // Nobody types "yes" just to show that they are listening.
    if (typed.length && this.isPlaying) this.#send("barge_in");
    this.#sendWords([...this.#spoken, ...typed], isEnd ? { end_of_turn: true } : {});
    if (typed.length && !this.#typing.isHolding) {
      this.#unheardTimer = setTimeout(() => this.#checkHeard(), TIME_TO_BE_HEARD);
    }
  }

  // Words that the server has ignored may yet count, as an early answer does.
  #checkHeard() {
    if (this.#isHeard || !this.#isLive || this.#typing.isHolding) return;
    this.#typing.setAside();
    this.#passedOver = wordsOf(this.#text).length;
    this.#emit("unheard");
  }

  #sendWords(words, fields) {
    const text = words.join(" ").slice(0, LONGEST_TEXT);
    if (!this.#isLive || (text === this.#text && !(text && Object.values(fields).some(Boolean)))) return;
    this.#text = text;
    this.#send("partial", { text, ...fields });
    this.#emit("words", this.said);
  }

  #voice(type) {
    if (this.#isLive) this.#line.send(type);
    this.#emit("floor");
  }

  #send(type, fields) {
    if (this.#isLive) this.#line.send(type, { turn: this.#turn, ...fields });
  }

  #dropped() {
    this.#isLive = false;
    this.#speaker.stop();
    this.#emit("dropped");
  }

  // The last prompt may still be playing, and is left to finish.
  #closed(problem) {
    this.#stopListening();
    this.#emit("closed", problem);
  }

  #stopListening() {
    this.#isLive = false;
    this.#closing.abort();
    this.#microphone.stop();
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
