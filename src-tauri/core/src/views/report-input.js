// Wicket runs this first in each view. The window cannot see input inside a frame, and must know when the person
// clicks or types there. The script removes itself, so the view cannot read the token and forge a report.
(() => {
  "use strict";
  document.currentScript.remove();
  const post = parent.postMessage.bind(parent);
  const report = (input) => post({ inputToken: "INPUT_TOKEN", input }, "*");
  const typed = "textarea, input:not([type=checkbox], [type=radio], [type=button], [type=submit], [type=range])";

  for (const type of ["keydown", "input", "pointerdown"]) {
    const note = (event) => {
      const [target] = event.composedPath();
      const inEditor = target.isContentEditable === true;
      const inField = inEditor || target.matches?.(typed) === true;
      if (!event.isTrusted || (type === "input" && !inField)) return;
      const isChord = event.ctrlKey || event.metaKey;
      report({ type: event.isComposing ? "input" : type, key: event.key, inField, inEditor, isChord });
    };
    addEventListener(type, note, true);
  }
  addEventListener("pointerover", (event) => event.isTrusted && report({ type: "pointerover" }), true);
  addEventListener("pointerout", (event) => event.relatedTarget || report({ type: "pointerout" }), true);
  // A frame inside the view cannot be watched, so whoever enters it counts as typing.
  const noteInnerFrame = () => document.activeElement?.localName === "iframe" && report({ type: "input" });
  addEventListener("blur", () => setTimeout(noteInnerFrame));

  // An engine forgets a frame's focused element once a dialog, or anything else in the window, has had the focus.
  let focused;
  addEventListener("pointerdown", () => (focused = undefined), true);
  addEventListener("focusin", (event) => ([focused] = event.composedPath()), true);
  addEventListener("focus", () => document.activeElement === document.body && focused?.focus({ preventScroll: true }));

  // The window refuses to let a view leave its page. WebKit then keeps the view, but Chromium would replace it with an
  // error page, so a plain link or form would end it.
  window.navigation?.addEventListener("navigate", (event) => {
    const isForm = event.sourceElement?.matches("form, button, input");
    if (isForm || new URL(event.destination.url).host !== location.host) event.preventDefault();
  });
})();
