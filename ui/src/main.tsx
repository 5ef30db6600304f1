// The page's entry point.

import "./styles/base.css";
