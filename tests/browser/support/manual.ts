import { readFileSync } from "node:fs";
import { marked } from "marked";

/** The fenced blocks of docs/embedding.md that are named `RECIPE/FILE`, by file. */
export function recipeFiles(recipe: string, site: string): Record<string, string> {
  const blocks = marked.lexer(readFileSync("docs/embedding.md", "utf8")).flatMap((token) => {
    const name = token.type === "code" && token.lang?.split(` ${recipe}/`)[1];
    return name ? [[name, `${token.text.replaceAll("https://scoplab.example/", site)}\n`]] : [];
  });
  return Object.fromEntries(blocks);
}
