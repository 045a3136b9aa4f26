import { render } from "preact";
import { compilerModule } from "../compiler/module.ts";
import { AddressBar } from "../state/address-bar.ts";
import { App } from "./app.tsx";
import { applyTheme } from "./theme.ts";

applyTheme();
const addressBar = new AddressBar();
await addressBar.start();
render(<App addressBar={addressBar} />, document.body);

// The copy for offline use waits for the compiler, so that it does not compete with the first load.
if (import.meta.env.PROD && "serviceWorker" in navigator) {
  compilerModule()
    .then(() => navigator.serviceWorker.register("./service-worker.js"))
    .catch(() => {
      // Private windows refuse service workers. The page then needs the network, and nothing else.
    });
}
