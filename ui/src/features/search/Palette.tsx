// Shows the command palette (Ctrl+K), which finds any server, tool, resource, prompt, chat or action.

import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import { Dialog, Modal, ModalOverlay } from "react-aria-components";
import { ErrorNotice } from "../../components/Notice";
import { SearchBox } from "../../components/SearchBox";
import { type Rows, VirtualListBox } from "../../components/VirtualListBox";
import { useFirstListings } from "../../entities/server/useFirstListing";
import { closePalette, usePalette } from "../../state/palette";
import { type Hit, useHits } from "./hits";

const ROW_HEIGHT = 46;

export function Palette(): ReactNode {
  const open = usePalette((palette) => palette.open);
  return (
    open && (
      <ModalOverlay isOpen isDismissable onOpenChange={closePalette} className="scrim">
        <Modal className="modal palette">
          <Dialog aria-label="Search everything" className="dialog">
            <Finder />
          </Dialog>
        </Modal>
      </ModalOverlay>
    )
  );
}

function openHit(hit: Hit): void {
  closePalette();
  hit.open();
}

function Finder(): ReactElement {
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState(0);
  const { hits, settled, error, retry } = useHits(typed.trim());
  useFirstListings();

  // If the user presses Enter before the search ends, the palette waits and opens the best hit for the current text.
  const [entered, setEntered] = useState(false);
  const best = hits[0];
  useEffect(() => {
    if (entered && settled && best) openHit(best);
  }, [entered, settled, best]);

  const rows: Rows<Hit> = {
    id: "search-hits",
    items: hits,
    chosen: Math.min(chosen, hits.length - 1),
    onChoose: (_, index) => setChosen(index),
    onOpen: openHit,
  };
  return (
    <>
      <div
        className="row palette-search"
        onKeyDownCapture={(event) => {
          if (event.key !== "Enter" || settled) return;
          event.stopPropagation();
          setEntered(true);
        }}
      >
        <SearchBox
          autoFocus
          label="Search everything"
          placeholder="Find a server, tool, resource, prompt, chat or action"
          rows={rows}
          value={typed}
          onChange={(text) => {
            setTyped(text);
            setChosen(0);
            setEntered(false);
          }}
        />
      </div>
      <div className="palette-hits" aria-busy={!settled}>
        <ErrorNotice error={error} onRetry={retry} />
        {hits.length > 0 ? (
          <VirtualListBox rows={rows} label="Matches" rowHeight={ROW_HEIGHT}>
            {({ icon: Icon, row }) => (
              <div className="palette-hit">
                <Icon size={15} className="dim" aria-hidden />
                <div>{row}</div>
              </div>
            )}
          </VirtualListBox>
        ) : (
          <p role="status" className="dim palette-none">
            {settled ? "Nothing matches. Try fewer or other words." : "Searching…"}
          </p>
        )}
      </div>
      <p className="row dim palette-keys" aria-hidden>
        <span>↑ ↓ to choose</span>
        <span>Enter to open</span>
        <span>Esc to close</span>
      </p>
    </>
  );
}
