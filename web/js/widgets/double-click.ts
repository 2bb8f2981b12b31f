/** These buttons change the document, and with it which button is under the pointer. */
const PRESSED_ONCE = ".what-if, .force";

/** Drops the later clicks of a double click that starts on such a button, wherever they land. */
export function ignoreRepeatedClicks(): void {
  let isSpent = false;
  const clicked = (click: MouseEvent): void => {
    if (click.detail <= 1) {
      isSpent = click.target instanceof Element && click.target.closest(PRESSED_ONCE) !== null;
    } else if (isSpent) {
      click.stopPropagation();
      click.preventDefault();
    }
  };
  addEventListener("click", clicked, { capture: true });
}
