// A fill, a child and a walk from C. examples/normals.f90 prints the same.
#include <stdio.h>
#include <tandem/c_api.h>

int main() {
  tandem_rng rng = tandem_seed(2027, 0);
  double x[300];
  if (tandem_fill_normal_f64(nullptr, x, 300, &rng, 1.5, 3.0) != 0) {
    puts(tandem_error());
    return 1;
  }

  tandem_rng worker = tandem_split(&rng, 3);
  int32_t dice[5];
  tandem_fill_uniform_int_i32(nullptr, dice, 5, &worker, 1, 6);

  tandem_walk particle = tandem_walk_at(&rng, 7, 123456);
  double lifetime = 0;
  tandem_draw_gamma_f64(&particle, &lifetime, 1, 2.5, 1);

  printf("%.17f %d %.17f\n", x[299], dice[4], lifetime);
}
