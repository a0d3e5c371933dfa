// Values as program text spells them.

import { language } from "./language.js";

const ESCAPES = { "\\": "\\", "'": "'", '"': '"', "\n": "", n: "\n" };
const mayBeCommand = (letters) => language.commands_after_backslash_n.includes(letters);

/** A newline is spelt out where \n and the letters after it could be taken for LaTeX, such as \nu. */
export function literalOf(value) {
  if (value === null || typeof value === "boolean") return { null: "None", true: "True", false: "False" }[value];
  if (typeof value === "number") return String(value);
  const quote = value.includes("'") && !value.includes('"') ? '"' : "'";
  const body = value.toWellFormed().replace(/[\\'"\p{Cc}\u2028\u2029]/gu, (sign, at, whole) => {
    if (sign === "\\" || sign === quote) return `\\${sign}`;
    if (sign === "\n" && !mayBeCommand(whole.slice(at + 1).match(/^[A-Za-z]*/)[0])) return "\\n";
    const code = sign.charCodeAt().toString(16);
    return `'"`.includes(sign) ? sign : code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
  return quote + body + quote;
}

/** A single backslash may be Python's or LaTeX's. Only the server can tell, so `resolve` is asked, and may not know yet. */
export function stringOf(source, resolve) {
  const [, prefix, , body] = source.match(/^(\w*)('''|"""|'|")(.*)\2$/s);
  if (prefix.toLowerCase() === "r") return body;
  let isSure = true;
  const value = body.replace(/\\(x[\da-f]{2}|u[\da-f]{4}|.)(?=([A-Za-z]*))/gis, (escape, name, letters) => {
    if (name.length > 1 && name[0] === name[0].toLowerCase()) return String.fromCharCode(parseInt(name.slice(1), 16));
    isSure &&= name in ESCAPES && !(name === "n" && mayBeCommand(letters));
    return ESCAPES[name] ?? escape;
  });
  return isSure ? value : (resolve?.(source) ?? value);
}
