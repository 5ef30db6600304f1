// JSON text as a foldable tree.

export { JsonView } from "./JsonView";
