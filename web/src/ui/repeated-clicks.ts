/**
 * For a click that changes what lies under the pointer: the second click of a double click would
 * press whatever comes to lie there.
 */
export function ignoreRepeatedClicks(): void {
  addEventListener("click", ignore, { capture: true });
}

function ignore(event: MouseEvent): void {
  if (event.detail > 1) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    removeEventListener("click", ignore, { capture: true });
  }
}
