/* Compresses a table of numbers as text, and expands it again. */
#include <stdio.h>
#include <string.h>

#include "zlib.h"

static unsigned char text[1 << 23], squeezed[1 << 23], restored[1 << 23];

int main(void) {
  uLongf length = 0, squeezed_length = sizeof squeezed, restored_length = sizeof restored;
  for (unsigned n = 1; length < sizeof text - 64; n++)
    length += sprintf((char *)text + length, "%u squared ends in %u\n", n, n * n % 1000);
  return compress(squeezed, &squeezed_length, text, length) != Z_OK ||
         uncompress(restored, &restored_length, squeezed, squeezed_length) != Z_OK ||
         memcmp(text, restored, length) != 0;
}
