import type { Choice } from "./Popup";

/** The choices that hold every word, those with the closest label first. */
export function matching(choices: Choice[], query: string): Choice[] {
  const phrase = query.trim().toLowerCase();
  if (!phrase) return choices;
  const words = phrase.split(/\s+/);
  const rank = (choice: Choice) => {
    const label = choice.label.toLowerCase();
    const tests = [label === phrase, label.startsWith(phrase), words.every((word) => label.includes(word)), true];
    return tests.indexOf(true);
  };
  return choices
    .filter((choice) => words.every((word) => `${choice.label} ${choice.search ?? ""}`.toLowerCase().includes(word)))
    .sort((one, other) => rank(one) - rank(other))
    .map((choice) => ({ ...choice, group: undefined }));
}

/** The text as a dotted Python name such as `scipy.signal.savgol_filter`, if it is one. */
export function importPath(text: string): string | undefined {
  return /^\s*([\p{L}_][\p{L}\p{N}_]*(?:\.[\p{L}_][\p{L}\p{N}_]*)+)(?:\(\))?\s*$/u.exec(text)?.[1];
}
