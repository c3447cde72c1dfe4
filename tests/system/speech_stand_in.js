// Stands in for the browser's recogniser and voice. A test drives both through `stage`.
window.stage = {
  sessions: 0,
  session: null,
  utterance: null,
  spoken: [],

  // Like the real list, this one keeps its final results and rewrites what follows them.
  hear(transcript, isFinal, confidence = isFinal ? 0.9 : 0.01) {
    const result = Object.assign([{ transcript, confidence }], { isFinal });
    this.session.results = [...this.session.results.filter((earlier) => earlier.isFinal), result];
    this.session.onresult({ results: this.session.results });
  },

  endSession(error) {
    const { session } = this;
    this.session = null;
    if (error) session.onerror({ error });
    session.onend?.();
  },

  async finishSpeaking() {
    while (this.utterance) {
      const { utterance } = this;
      this.utterance = null;
      utterance.onend?.();
      await new Promise((resolve) => setTimeout(resolve));
    }
  },
};

window.SpeechRecognition = class {
  results = [];

  start() {
    if (stage.session || !this.continuous || !this.interimResults) throw new Error("Started wrongly.");
    stage.session = this;
    stage.sessions += 1;
  }

  abort() {
    if (stage.session === this) stage.session = null;
  }
};

Object.defineProperty(window, "speechSynthesis", {
  value: {
    get speaking() {
      return Boolean(stage.utterance);
    },
    getVoices: () => [{ lang: "en-US", localService: false }],
    speak(utterance) {
      stage.spoken.push(utterance.text);
      stage.utterance = utterance;
      utterance.onstart?.();
    },
    cancel: () => (stage.utterance = null),
  },
});
