/** The texts that Share offers for pasting into other pages. */

import type { TextFile } from "../generated/reports.ts";
import { type Workspace, withoutDefaults } from "../state/workspace.ts";

/**
 * What HTML needs escaped, and what site generators would act on even inside it: a blank line, which
 * ends HTML in Markdown, a tab, a fence, and the `{{`, `{%` and `{#` of templates.
 */
const SPECIAL = /[`\t]|\n(?=[^\S\n]*\n)|~(?=~)|\{(?=[{%#])/g;

const entity = (sign: string) => `&#${sign.charCodeAt(0)};`;
const escapeText = (text: string) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replace(SPECIAL, entity);
const attribute = (name: string, value: string) =>
  ` ${name}='${escapeText(value).replaceAll("'", "&#39;")}'`;
const jsonAttribute = (name: string, value: object) =>
  Object.keys(value).length > 0 ? attribute(name, JSON.stringify(value)) : "";

export function markdownLink({ files }: Workspace, link: string): string {
  // An underscore inside a word is no emphasis.
  const name = files[0]?.name.replace(/[\\`*[\]<&{~$|\n]|\b_|_\b/g, entity);
  return `[${name} in scoplab](${link})`;
}

/** The element drops a first line that is blank, as people write one after `<code>`. */
function codeBlock({ name, text }: TextFile): string {
  const padded = /^[^\S\n]*\n/.test(text) ? `\n${text}` : text;
  return `<pre${attribute("data-file", name)}><code>${escapeText(padded)}</code></pre>`;
}

export function elementSnippet(workspace: Workspace, site: URL): string {
  const { files, options, view } = withoutDefaults(workspace);
  const { open, lesson, ...settings } = view;
  const attributes = [
    attribute("views", `source ${workspace.view.open}`),
    jsonAttribute("options", options),
    jsonAttribute("settings", settings),
  ];
  return [
    `<script type="module" src="${site}scoplab-playground.js"></script>`,
    // Not every Markdown takes an unknown element for a block of HTML.
    `<div><scoplab-playground${attributes.join("")}>`,
    ...files.map(codeBlock),
    "</scoplab-playground></div>",
  ].join("\n");
}

export function frameSnippet(site: URL, fragment: string): string {
  const address = escapeText(`${site}embed.html#${fragment}`);
  return `<iframe src="${address}" title="scoplab playground" width="100%" height="560" frameborder="0" loading="lazy" allow="clipboard-write"></iframe>`;
}
