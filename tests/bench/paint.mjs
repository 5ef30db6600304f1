// Times, in the page, the way from a click or a key to the frame that shows its effect.

/** Runs in the page. @param {string} type @param {() => boolean} isDone */
function arm(type, isDone) {
  globalThis.painted = new Promise((report) => {
    function watch() {
      const start = performance.now();
      const observer = new MutationObserver(() => {
        if (!isDone()) return;
        observer.disconnect();
        // A message that is posted from an animation frame arrives once that frame is painted.
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => report(performance.now() - start);
        requestAnimationFrame(() => port2.postMessage(null));
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    }
    addEventListener(type, watch, { capture: true, once: true });
  });
}

/**
 * Milliseconds from the event that `act` causes to the paint of the first change after which `isDone`.
 * @param {import("../window/harness/app.mjs").App} app @param {"mousedown" | "mouseup" | "keydown"} type
 * @param {() => Promise<unknown>} act @param {() => boolean} isDone Runs in the page.
 * @returns {Promise<number>}
 */
export async function timeToPaint(app, type, act, isDone) {
  await app.session.send("POST", "/execute/sync", { script: `(${arm})("${type}", ${isDone})`, args: [] });
  await act();
  return app.evaluate(() => globalThis.painted);
}

/**
 * Runs `work`, and returns its result with the longest time for which the page drew no frame, in milliseconds.
 * @template Result
 * @param {import("../window/harness/app.mjs").App} app @param {() => Promise<Result>} work
 * @returns {Promise<[Result, number]>}
 */
export async function withLongestStall(app, work) {
  await app.evaluate(() => {
    const frames = { last: performance.now(), longest: 0, isOver: false };
    globalThis.frameTimes = frames;
    (function tick() {
      const now = performance.now();
      frames.longest = Math.max(frames.longest, now - frames.last);
      frames.last = now;
      if (!frames.isOver) requestAnimationFrame(tick);
    })();
  });
  const result = await work();
  return [result, await app.evaluate(() => Object.assign(globalThis.frameTimes, { isOver: true }).longest)];
}
