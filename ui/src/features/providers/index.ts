// Where models come from.

export { ProviderSettings } from "./ProviderSettings";
