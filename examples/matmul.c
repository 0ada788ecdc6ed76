/* Multiplies two int8 matrices from C. */

#include <stdio.h>

#include "kernsmith/c_api.h"

int main(void) {
  const int8_t a[2][3] = {{1, 2, 3}, {-128, 0, 127}};
  const int8_t b[3][2] = {{1, -128}, {2, 0}, {3, 127}};
  int32_t c[2][2];

  const kernsmith_matmul_params params = {.type = KERNSMITH_MATMUL_S8S32, .m = 2, .n = 2, .k = 3};
  kernsmith_matmul* matmul = NULL;
  if (kernsmith_matmul_create(&params, NULL, &matmul) != KERNSMITH_OK ||
      kernsmith_matmul_run(matmul, a, b, c) != KERNSMITH_OK) {
    fprintf(stderr, "%s\n", kernsmith_last_error());
    return 1;
  }
  printf("%d %d\n%d %d\n", c[0][0], c[0][1], c[1][0], c[1][1]);
  kernsmith_matmul_destroy(matmul);
  return 0;
}
