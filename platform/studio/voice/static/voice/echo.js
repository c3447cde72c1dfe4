// Tells a caller's words from our own, when the microphone can hear the loudspeaker.
import { plain } from "./words.js";

const SHORTEST_FRAGMENT = 4;
const WORDS_TO_INTERRUPT = 2;
const REPEAT_ARRIVES_WITHIN = 4;

// Of words heard over a prompt: how many at the start are its echo, and whether the rest are
// surely the caller's. A lone stray word is more likely the prompt, misheard.
export function sortOutEcho(words, promptWords) {
  const own = promptWords.map(plain);
  const runTogether = own.join(""); // "Majordomo" may come back as "major domo".
  const isOurs = words.map(plain).map((word) => own.includes(word) || (word.length >= SHORTEST_FRAGMENT && runTogether.includes(word)));
  // The echo ends where our words lead the others by most.
  let [echo, lead, best] = [0, 0, 0];
  isOurs.forEach((ours, position) => {
    lead += ours ? 1 : -1;
    if (ours && lead >= best) [echo, best] = [position + 1, lead];
  });
  return { echo, isCaller: isOurs.slice(echo).filter((ours) => !ours).length >= WORDS_TO_INTERRUPT };
}

// Each of `repeats` is a word that we said back once the caller had said `after` words.
export function withoutRepeats(words, repeats) {
  const kept = [...words];
  for (const { word, after } of repeats) {
    const found = kept.slice(after, after + REPEAT_ARRIVES_WITHIN).map(plain).indexOf(plain(word));
    if (found >= 0) kept.splice(after + found, 1);
  }
  return kept;
}
