/** The former name of `Toasts`, which `files/` still imports. */
export { announce, warn } from "./Toasts";
