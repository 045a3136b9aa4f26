/** Typesets isl notation as MathML, token by token. */

import { type ComponentChild, h } from "preact";

const TOKEN = /[A-Za-z_][\w']*|\d+|->|<=|>=|!=|\S/g;

const OPERATORS: Record<string, string> = {
  "->": "→",
  "<=": "≤",
  ">=": "≥",
  "!=": "≠",
  "-": "−",
  "*": "·",
  ":": "∣",
  and: "∧",
  or: "∨",
  not: "¬",
  exists: "∃",
  mod: "mod",
};

/** A long formula may break into lines after these. */
const BREAKS = new Set([":", "and", "or", ";", "->"]);

/** The parameter list in front says nothing that the formula does not. */
const PARAMETERS = /^\s*\[[^\]]*\]\s*->\s*(?=[{[])/;

export function IslMath({ text }: { text: string }) {
  const tokens = withFloorBrackets(text.replace(PARAMETERS, "").match(TOKEN) ?? []);
  const pieces: ComponentChild[][] = [[]];
  tokens.forEach((token, index) => {
    pieces.at(-1)?.push(typeset(token, tokens[index - 1], tokens[index + 1]));
    if (BREAKS.has(token)) pieces.push([]);
  });
  return (
    <span class="formula" title={text}>
      {pieces.map((piece, index) => (
        <math key={index}>{piece}</math>
      ))}
    </span>
  );
}

function typeset(
  token: string,
  previous: string | undefined,
  next: string | undefined,
): ComponentChild {
  if (token === ":" && (previous === "{" || previous === ";")) {
    // Without its missing condition, `{ : }` would look like the empty set.
    return next === "}" || next === ";" ? <mi>true</mi> : null;
  }
  const followsOperand = /^(?!and$|or$)[\w)\]⌋]/.test(previous ?? "");
  if (token === "-" && !followsOperand) return operator("−", 0, 0);
  if (/^[-+<>=]$/.test(token) || Object.hasOwn(OPERATORS, token))
    return operator(OPERATORS[token] ?? token, 0.28, 0.28);
  if (/^\d/.test(token)) return <mn>{token}</mn>;
  if (/^\w/.test(token)) {
    return <mi mathvariant={next === "[" ? "normal" : undefined}>{token.replaceAll("'", "′")}</mi>;
  }
  return operator(token, token === "}" ? 0.15 : 0, /[{,;]/.test(token) ? 0.2 : 0);
}

/** The spaces are in em. Browsers would choose them by the place in a piece, not in the formula. */
function operator(sign: string, left: number, right: number): ComponentChild {
  return h("mo", { stretchy: "false", lspace: `${left}em`, rspace: `${right}em` }, sign);
}

/** Rewrites `floor ( … )` as `⌊ … ⌋`. */
function withFloorBrackets(tokens: string[]): string[] {
  const closers: string[] = [];
  return tokens.flatMap((token, index) => {
    if (token === "floor" && tokens[index + 1] === "(") return [];
    if (token === ")") return closers.pop() ?? token;
    if (token !== "(") return token;
    const isFloor = tokens[index - 1] === "floor";
    closers.push(isFloor ? "⌋" : ")");
    return isFloor ? "⌊" : "(";
  });
}
