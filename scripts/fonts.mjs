// Cuts the fonts down to the characters and weights that the page uses. Other characters come from the system's fonts.

import { readFileSync } from "node:fs";

import subsetFont from "subset-font";

const range = (first, last) => String.fromCodePoint(...Array.from({ length: last - first + 1 }, (_, at) => first + at));
const CHARACTERS = `${range(0x20, 0x7e)}\u00a0«»·×–—‘’“”•…‹›↑↓−`;

/** An esbuild plugin. */
export const smallFonts = {
  name: "small-fonts",
  setup(build) {
    build.onLoad({ filter: /\.woff2$/ }, async ({ path }) => {
      // The variable font is for prose, which has kerning. Code has no ligatures, which are most of its font.
      const options = path.includes("-wght-") ? { variationAxes: { wght: { min: 400, max: 700 } } } : { noLayoutClosure: true };
      return { contents: await subsetFont(readFileSync(path), CHARACTERS, options), loader: "file" };
    });
  },
};
