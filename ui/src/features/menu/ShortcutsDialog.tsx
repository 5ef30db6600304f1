// Lists the keyboard shortcuts in a dialog.

import type { ReactElement } from "react";
import { SafeButton } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { IS_MAC, localKeys } from "../../lib/shortcuts";
import { closeHelp } from "../../state/help";
import keys from "./keys.json";

type Shortcut = [does: string, keys: string];

const inMenu = (does: string, id: keyof typeof keys): Shortcut => [does, `Ctrl+${keys[id]}`];

const GROUPS: Record<string, Shortcut[]> = {
  "Go to": [
    inMenu("Search everything", "search"),
    inMenu("Waiting for you", "waiting"),
    inMenu("Activity", "activity"),
    inMenu("Rules", "rules"),
    inMenu("Connected apps", "apps"),
    inMenu("Settings", "settings"),
  ],
  "Servers and tools": [
    inMenu("Add a server", "add"),
    inMenu("Import a file or bundle", "import"),
    ["Run, from a one-line field", "Enter"],
    ["Run, from any field", "Ctrl+Enter"],
    ["Repeat your last call to a watched server", "F5"],
    ["Find in a result", "Ctrl+F"],
    ["Deny or close a dialog", "Esc"],
  ],
  Chat: [
    inMenu("New chat", "new-chat"),
    ["Send", "Enter"],
    ["Start a new line", "Shift+Enter"],
    ["Attach a resource", "@"],
    ["Run a prompt", "/"],
  ],
  Window: [
    ["Next pane", "F6"],
    inMenu("This list", "shortcuts"),
    ["Full screen", IS_MAC ? "Control+⌘+F" : "F11"],
    inMenu("Close the window", "close"),
    inMenu("Quit", "quit"),
  ],
};

export function ShortcutsDialog(): ReactElement {
  return (
    <Dialog
      wide
      title="Keyboard shortcuts"
      onEscape={closeHelp}
      footer={<SafeButton onPress={closeHelp}>Close</SafeButton>}
    >
      <div className="shortcut-groups">
        {Object.entries(GROUPS).map(([title, shortcuts]) => (
          <section key={title} aria-label={title}>
            <h3>{title}</h3>
            <dl>
              {shortcuts.map(([does, chord]) => (
                <div key={does} className="row">
                  <dt>{does}</dt>
                  <dd className="push">
                    <kbd>{localKeys(chord).replaceAll("+", " ")}</kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
