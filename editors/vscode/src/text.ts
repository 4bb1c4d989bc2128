// Makes text from a model or a file fit to be shown.

/** Spells out the characters that could make text read other than it is. */
export function visible(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * Keeps text from being read as markup in a notification or the status bar, where
 * [this](command:…) would be a link that runs a command, and $(this) an icon.
 */
export function inert(text: string): string {
  return visible(text).replace(/([\]$])\(/g, "$1\u200a(");
}

/** A notification makes a line break a space, which would run the entries of a list together. */
export function oneLine(text: string): string {
  const lines = text.split("\n").map((line) => line.trim()).filter(Boolean);
  return lines.reduce((all, line) => all + (/(^|[.:?!])$/.test(all) ? " " : " · ") + line, "").trim();
}

export function brief(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** Returns a session's title as a notification or a dialog names it. */
export function quoted(title: string): string {
  return `“${inert(brief(oneLine(title), 60))}”`;
}

/** Returns the end of a text on one line. */
export function latestWords(text: string, most: number): string {
  const whole = text.trimEnd();
  // The cut may fall in the middle of a character.
  const end = whole.slice(-most).replace(/^\p{Surrogate}/u, "").replace(/\s+/g, " ");
  return whole.length > most ? `…${end}` : end;
}

/** Returns a Markdown code block that nothing in the text can close. */
export function fence(language: string, text: string): string {
  let marks = "```";
  while (text.includes(marks)) {
    marks += marks;
  }
  return `${marks}${language}\n${text.replace(/\n$/, "")}\n${marks}`;
}
