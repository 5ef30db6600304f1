// Editing JSON: as a form drawn from its schema, or as text.

export { JsonEditor } from "./JsonEditor";
export { SchemaForm } from "./SchemaForm";
export { initialValue } from "./values";
