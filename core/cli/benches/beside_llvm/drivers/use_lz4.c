/* Packs a table of numbers as text into a frame, quickly and then thoroughly, and unpacks each. */
#include <stdio.h>
#include <string.h>

#include "lz4frame.h"

static char text[1 << 23], squeezed[1 << 24], restored[1 << 23];

static int survives(size_t length, int level) {
  LZ4F_preferences_t wishes = {.compressionLevel = level, .frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled};
  size_t squeezed_length = LZ4F_compressFrame(squeezed, sizeof squeezed, text, length, &wishes);
  size_t restored_length = sizeof restored;
  LZ4F_dctx *context;
  return !LZ4F_isError(squeezed_length) && !LZ4F_createDecompressionContext(&context, LZ4F_VERSION) &&
         !LZ4F_decompress(context, restored, &restored_length, squeezed, &squeezed_length, NULL) &&
         restored_length == length && memcmp(text, restored, length) == 0;
}

int main(void) {
  size_t length = 0;
  for (unsigned n = 1; length < sizeof text - 64; n++)
    length += sprintf(text + length, "%u squared ends in %u\n", n, n * n % 1000);
  return !(survives(length, 1) && survives(length, 9));
}
