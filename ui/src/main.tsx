// The page's entry point.

import "./styles/base.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { explainCutText } from "./components/cutText";
import { App } from "./features/shell/App";
import { prepareFirstPaint } from "./features/shell/firstPaint";
import { connect } from "./state/core";

prepareFirstPaint();
connect();
explainCutText();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
