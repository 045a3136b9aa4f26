/** The iframe form: the fragment is a permalink's, and the query holds the element's attributes. */

import { mountPlayground } from "../element/mount.tsx";
import { decodeLink } from "../state/permalink.ts";

const query = new URLSearchParams(location.search);
const host = document.body.appendChild(document.createElement("div"));
await mountPlayground(host, {
  attribute: (name) => (name === "height" ? "100dvh" : query.get(name)),
  workspace: () => decodeLink(location.hash.slice(1)),
  site: new URL(".", location.href),
});
addEventListener("hashchange", () => location.reload());
