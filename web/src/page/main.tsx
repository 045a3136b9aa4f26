import openingAnswers from "virtual:opening-answers";
import { render } from "preact";
import { remember } from "../compiler/client.ts";
import { compilerModule } from "../compiler/module.ts";
import { AddressBar } from "../state/address-bar.ts";
import { App } from "./app.tsx";
import { applyTheme } from "./theme.ts";

const OFFLINE_COPY_DELAY_MS = 3000;

applyTheme();
remember(openingAnswers);
const addressBar = new AddressBar();
await addressBar.start();
render(<App addressBar={addressBar} />, document.body);

// The first example needs no compiler. Its download starts at the first sign that it will be needed.
for (const type of ["pointerdown", "keydown"]) {
  const download = () =>
    compilerModule().catch(() => {
      // The first question tries again, and its view shows the failure.
    });
  addEventListener(type, download, { once: true, capture: true });
}

// The copy for offline use waits, so that it does not compete with the first load.
if (import.meta.env.PROD && "serviceWorker" in navigator) {
  const register = () =>
    navigator.serviceWorker.register("./service-worker.js").catch(() => {
      // Private windows refuse service workers. The page then needs the network, and nothing else.
    });
  setTimeout(register, OFFLINE_COPY_DELAY_MS);
}
