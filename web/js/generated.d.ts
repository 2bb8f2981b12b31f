// The modules that wasm-bindgen writes beside the bundles.

declare module "*/page.js" {
  export default function init(): Promise<unknown>;
  export function start(root: Element): void;
}

declare module "*/core.js" {
  export default function init(): Promise<unknown>;
  export function handle(json: string): void;
}

/** Whether this build of the site includes clang. The build fills it in. */
declare const WITH_CLANG: boolean;
