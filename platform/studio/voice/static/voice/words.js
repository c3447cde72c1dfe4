export const wordsOf = (text) => text.split(/\s+/).filter(Boolean);

// "2:00" and "p.m." are how a recogniser writes "2" and "pm".
export const plain = (word) => word.toLowerCase().replace(":00", "").replace(/[^\p{L}\p{N}]/gu, "");

// How many of `words` stand for `earlier`, which a recogniser may since have reworded.
export function revisedLength(earlier, words) {
  const heard = words.map(plain);
  let edits = Array.from({ length: heard.length + 1 }, (_, count) => count);
  for (const word of earlier.map(plain)) {
    const next = [edits[0] + 1];
    heard.forEach((other, n) => next.push(Math.min(edits[n] + (word !== other), edits[n + 1] + 1, next[n] + 1)));
    edits = next;
  }
  const fewest = Math.min(...edits);
  const shift = (count) => Math.abs(count - earlier.length);
  return [...edits.keys()].filter((count) => edits[count] === fewest).sort((a, b) => shift(a) - shift(b))[0];
}
