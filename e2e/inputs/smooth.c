void smooth(int *restrict out, const int *in, const int *gain, int rows, int cols) {
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < cols; c++) {
      int v = in[r * cols + c];
      if (v > 0)
        v *= *gain;
      out[r] += v;
    }
  }
}
