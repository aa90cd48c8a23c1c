! A fill, a child and a walk from Fortran. examples/normals.c prints the same.
program normals
  use, intrinsic :: iso_fortran_env, only: real64
  use tandem
  implicit none
  type(tandem_rng) :: rng, worker
  type(tandem_walk) :: particle
  real(real64) :: x(100, 3), lifetime
  integer :: dice(5)

  rng = tandem_rng(2027)
  call rng%normal(x, 1.5_real64, 3.0_real64)

  worker = rng%split(3)
  call worker%uniform_int(dice, 1, 6)

  particle = rng%walk(7, 123456)
  call particle%gamma(lifetime, 2.5_real64)

  print '(f0.17, 1x, i0, 1x, f0.17)', x(100, 3), dice(5), lifetime
end program
