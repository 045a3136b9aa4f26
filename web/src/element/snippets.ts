/** The texts that Share offers for pasting into other pages. */

import { type Workspace, withoutDefaults } from "../state/workspace.ts";

const escapeText = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const attribute = (name: string, value: string) =>
  ` ${name}='${escapeText(value).replaceAll("'", "&#39;")}'`;
const jsonAttribute = (name: string, value: object) =>
  Object.keys(value).length > 0 ? attribute(name, JSON.stringify(value)) : "";

export function markdownLink({ files }: Workspace, link: string): string {
  return `[${files[0]?.name.replace(/[^\w. -]/g, "")} in scoplab](${link})`;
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
    `<scoplab-playground${attributes.join("")}>`,
    ...files.map(
      ({ name, text }) =>
        `<pre${attribute("data-file", name)}><code>${escapeText(text)}</code></pre>`,
    ),
    "</scoplab-playground>",
  ].join("\n");
}

export function frameSnippet(site: URL, fragment: string): string {
  const address = escapeText(`${site}embed.html#${fragment}`);
  return `<iframe src="${address}" title="scoplab playground" width="100%" height="560" frameborder="0" loading="lazy" allow="clipboard-write"></iframe>`;
}
