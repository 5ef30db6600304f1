// Keeps a scroller at its end as its content grows, until the person scrolls up or unfolds something to read it.

import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_END_PX = 24;

export function useFollowing(scroller: RefObject<HTMLElement | null>): { away: boolean; follow: () => void } {
  const following = useRef(true);
  const [away, setAway] = useState(false);

  const follow = useCallback(() => {
    following.current = true;
    setAway(false);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller]);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const atEnd = (): boolean => element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
    let [top, height] = [element.scrollTop, element.scrollHeight];
    const onScroll = (): void => {
      // Content that changes its height moves the view too.
      const scrolledUp = element.scrollTop < top && element.scrollHeight === height;
      if (scrolledUp) following.current = false;
      else if (atEnd()) following.current = true;
      [top, height] = [element.scrollTop, element.scrollHeight];
      setAway(!following.current && !atEnd());
    };
    const onWheel = ({ deltaY }: WheelEvent): void => {
      if (deltaY < 0 && element.scrollTop > 0) following.current = false;
    };
    const onClick = ({ target }: Event): void => {
      if (target instanceof Element && target.closest("[data-fold]")) following.current = false;
    };
    const observer = new ResizeObserver(() => {
      if (following.current || atEnd()) follow();
      else setAway(true);
      [top, height] = [element.scrollTop, element.scrollHeight];
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    const listening = new AbortController();
    // Captured, so that it runs before the list draws the rows that came into view and its height changes.
    element.addEventListener("scroll", onScroll, { signal: listening.signal, capture: true });
    element.addEventListener("wheel", onWheel, { signal: listening.signal, passive: true });
    element.addEventListener("click", onClick, { signal: listening.signal, capture: true });
    follow();
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [scroller, follow]);

  return { away, follow };
}
