import * as v from "valibot";
import { preference } from "../state/preference.ts";

const chosenTheme = preference("theme", v.picklist(["system", "light", "dark"]), "system");

export function applyTheme(): void {
  chosenTheme.subscribe((theme) => {
    document.documentElement.dataset.theme = theme;
  });
}

/** Switching back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const current = chosenTheme.value === "system" ? system : chosenTheme.value;
  const other = current === "dark" ? "light" : "dark";
  chosenTheme.value = other === system ? "system" : other;
}
