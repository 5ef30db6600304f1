// Provides the frame of a card about a server's state.

import type { ReactElement, ReactNode } from "react";
import { Badge, type Tone } from "../../components/Badge";

type Props = { tone: Tone; badge: string; title: string; footer?: ReactNode; children: ReactNode };

export function StateCardFrame({ tone, badge, title, footer, children }: Props): ReactElement {
  return (
    <section aria-label={title} className="stack state-card">
      <header aria-live="polite">
        <div className="row">
          <Badge tone={tone}>{badge}</Badge>
        </div>
        <h2>{title}</h2>
      </header>
      {children}
      {footer && <footer className="row">{footer}</footer>}
    </section>
  );
}
