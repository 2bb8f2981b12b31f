/* Compresses a table of numbers as text, and expands it again. */
#include <stdio.h>
#include <string.h>

#include "bzlib.h"

static char text[1 << 22], squeezed[1 << 22], restored[1 << 22];

int main(void) {
  unsigned length = 0, squeezed_length = sizeof squeezed, restored_length = sizeof restored;
  for (unsigned n = 1; length < sizeof text - 64; n++)
    length += sprintf(text + length, "%u squared ends in %u\n", n, n * n % 1000);
  return BZ2_bzBuffToBuffCompress(squeezed, &squeezed_length, text, length, 9, 0, 0) != BZ_OK ||
         BZ2_bzBuffToBuffDecompress(restored, &restored_length, squeezed, squeezed_length, 0, 0) != BZ_OK ||
         memcmp(text, restored, length) != 0;
}
