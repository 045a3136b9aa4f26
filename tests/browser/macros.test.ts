import { expect, test } from "vitest";
import { parseMacros, printMacros } from "../../web/src/state/macros.ts";

test.each<[string, string[]]>([
  ["", []],
  ["N=100 DEBUG", ["N=100", "DEBUG"]],
  ["N = 100  M =2", ["N=100", "M=2"]],
  ["N=100, M=2; DEBUG, FAST,", ["N=100", "M=2", "DEBUG", "FAST"]],
  ["N=2 * M DEBUG", ["N=2 * M", "DEBUG"]],
  ["N=M + 1 LIST=1,2,x", ["N=M + 1", "LIST=1,2,x"]],
  ["T=unsigned long U=struct point V", ["T=unsigned long", "U=struct point", "V"]],
  ["EMPTY= N=1", ["EMPTY=", "N=1"]],
  ["SAME=A == B", ["SAME=A == B"]],
  [`TEXT="a b=c" C=' '`, ['TEXT="a b=c"', "C=' '"]],
  ["MAX(a, b) = (a > b ? a : b) N", ["MAX(a, b)=(a > b ? a : b)", "N"]],
  ["-DN=100 -D M=2 -DDEBUG", ["N=100", "M=2", "DEBUG"]],
  ["N=1 -DM=-2", ["N=1", "M=-2"]],
  [String.raw`-DT="long int" -DS=\"a\" '-DR="b c"'`, ["T=long int", 'S="a"', 'R="b c"']],
  ["#define N 100 #define F(x) (x + 1) #define E", ["N=100", "F(x)=(x + 1)", "E="]],
])("%s is understood", (text, macros) => {
  expect(parseMacros(text)).toEqual(macros);
});

test.each(["N 100", "100", "=1", "N:1", "-O2", "-D", "-DN = 1", 'S="a', "-DS='a", "F=(1", "F(x=1"])(
  "%s is refused",
  (text) => expect(() => parseMacros(text)).toThrow(/is not a macro|not closed|do not match/),
);

test("whatever a link holds is shown as a text that means the same", () => {
  for (const macros of [
    ["X=a b"],
    ["A=", "B"],
    ["Q='", "P=("],
    ["M=a -Db", "K=-D c"],
    ["L=a, b"],
  ]) {
    expect(parseMacros(printMacros(macros))).toEqual(macros);
  }
});
