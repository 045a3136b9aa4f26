import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Marked } from "marked";
import type { Plugin } from "vite";

interface Page {
  name: string;
  title: string;
  markdown: string;
}

/**
 * Publishes the Markdown pages under `manual/`, in the order of the README's table. A block fenced
 * as `c scoplab` becomes a playground.
 */
export function manual(folder: string): Plugin {
  return {
    name: "manual",
    apply: "build",
    generateBundle() {
      const emit = (name: string, source: string | Buffer) =>
        this.emitFile({ type: "asset", fileName: `manual/${name}`, source });
      const files = readdirSync(folder).sort();
      const pages = files.filter((file) => file.endsWith(".md")).map((file) => read(folder, file));
      const readme = readFileSync(join(folder, "../README.md"), "utf8");
      const row = ({ name }: Page) => readme.indexOf(`(docs/${name}.md) |`);
      const unlisted = pages.find((page) => row(page) < 0);
      if (unlisted) this.error(`The README's table lacks docs/${unlisted.name}.md`);
      pages.sort((a, b) => row(a) - row(b));
      for (const page of pages) emit(`${page.name}.html`, layOut(page, pages));
      if (pages[0]) emit("index.html", layOut(pages[0], pages));
      for (const image of files.filter((file) => /\.(png|svg)$/.test(file))) {
        emit(image, readFileSync(join(folder, image)));
      }
      emit("manual.css", readFileSync(new URL("manual.css", import.meta.url)));
    },
  };
}

function read(folder: string, file: string): Page {
  const markdown = readFileSync(join(folder, file), "utf8");
  const name = file.replace(/\.md$/, "");
  return { name, markdown, title: /^# (.+)$/m.exec(markdown)?.[1]?.replaceAll("`", "") ?? name };
}

const escapeHtml = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const renderer = new Marked({
  walkTokens(token) {
    if (token.type === "link") token.href = token.href.replace(/^([\w-]+)\.md\b/, "$1.html");
  },
  renderer: {
    // The rest of the repository is not published with the manual.
    link({ href, tokens }) {
      return href.startsWith("../") && this.parser.parseInline(tokens);
    },
    heading({ tokens, depth, text }) {
      const id = text
        .toLowerCase()
        .replaceAll(" ", "-")
        .replace(/[^\w-]/g, "");
      return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
    },
    code({ text, lang = "" }) {
      const block = `<pre tabindex="0"><code>${escapeHtml(text)}</code></pre>`;
      const attributes = /^c scoplab\b(.*)/.exec(lang)?.[1];
      if (attributes === undefined) return block;
      return `<scoplab-playground${attributes}>${block}</scoplab-playground>`;
    },
  },
});

function layOut(page: Page, pages: Page[]): string {
  const link = ({ name, title }: Page) =>
    `<a href="${name}.html"${name === page.name ? ' aria-current="page"' : ""}>${escapeHtml(title)}</a>`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(page.title)} · scoplab</title>
<link rel="icon" href="../icon.svg">
<link rel="stylesheet" href="manual.css">
<script type="module" src="../scoplab-playground.js"></script>
<nav aria-label="Manual"><a class="home" href="../">scoplab</a>${pages.map(link).join("")}</nav>
<main>${renderer.parse(page.markdown, { async: false })}</main>
</html>
`;
}
