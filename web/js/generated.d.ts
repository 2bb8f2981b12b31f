// The modules that wasm-bindgen writes beside the bundles.

declare module "*/page.js" {
  export default function init(source: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  export function start(root: Element): Promise<void>;
}

declare module "*/core.js" {
  export default function init(source: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  export function handle(json: string, ir: Uint8Array): void;
}

declare module "*/lessons.js" {
  export { default } from "*/core.js";
  export function read(text: string): string;
  export function rewrite(text: string, step: number, document: string): string | undefined;
}

declare module "*/tools.js" {
  export { default, handle } from "*/core.js";
}

declare module "*/python.js" {
  export { default, handle } from "*/core.js";
}

/** The name of the file that holds the worker with Python. The build fills it in. */
declare const PYTHON_FILE: string;

/** Whether this build of the site includes clang. The build fills it in. */
declare const WITH_CLANG: boolean;

/** The name of the file that holds the headers of C. The build fills it in. */
declare const C_HEADERS: string;

/** Whether the WebAssembly is packed. The build fills it in. */
declare const IS_PACKED: boolean;
