// Keeps components that the first frame does not need out of the first script, and loads them soon after that frame.

import { type ComponentType, type ReactNode, useEffect, useState } from "react";

const loaders: (() => Promise<unknown>)[] = [];

/**
 * Returns a component that draws the one that `load` gives. React's own `lazy` would suspend on first use even
 * if the module had loaded, and then hold the content back for 300 ms.
 */
export function deferred<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  let Loaded: ComponentType<Props> | undefined;
  async function loadComponent(): Promise<void> {
    Loaded = await load();
  }
  loaders.push(loadComponent);

  // biome-ignore lint/correctness/noComponentHookFactories: like `lazy`, this is called once, at the top of a module
  return function Deferred(props: Props): ReactNode {
    const [outcome, setOutcome] = useState<{ failure?: unknown }>();
    const isMissing = Loaded === undefined;
    useEffect(() => {
      if (!isMissing) return;
      loadComponent().then(
        () => setOutcome({}),
        (failure) => setOutcome({ failure }),
      );
    }, [isMissing]);
    if (outcome?.failure) throw outcome.failure;
    return Loaded && <Loaded {...props} />;
  };
}

/** Loads every deferred component, so that each is drawn at once when it is first needed. */
export function loadDeferred(): Promise<unknown> {
  return Promise.all(loaders.map((load) => load()));
}
