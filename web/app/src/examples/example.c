// Why does the store to *sum stay in
// the loop? Try `int *__restrict sum`.

void total(int *sum, int *a, int n) {
  for (int i = 0; i < n; i++)
    *sum += a[i];
}
