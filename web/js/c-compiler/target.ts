// This clang comes with WASI's headers. It is told to make IR for Linux, with ours in their place.

/** The folder in which clang finds `web/c-headers`. */
export const HEADERS = "libc";

const LINUX = ["--target=x86_64-linux-gnu", "-nostdlibinc", "-idirafter", HEADERS, "-fno-caret-diagnostics"];
/** Our settings for libc++ come first, so that they hide those that it was shipped with. */
const LIBCXX = ["-std=gnu++20", "-isystem", `${HEADERS}/c++`, "-isystem", "/usr/include/c++/v1"];

/** As for clang itself, the file's name tells its language. */
export const isCpp = (fileName: string): boolean => /\.(cpp|cc|cxx)$/.test(fileName);

export function targetFlags(fileName: string): string[] {
  return isCpp(fileName) ? [...LINUX, ...LIBCXX] : [...LINUX];
}
