void scale(int *restrict out, const int *restrict factor, int rows, int cols) {
  int r = 0;
  do {
    int c = 0;
    do {
      out[r * cols + c] *= *factor;
    } while (++c < cols);
  } while (++r < rows);
}
