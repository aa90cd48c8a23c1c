! Checks the Fortran module against itself, and prints some values' bits for tests/programs/test_bindings.py.
program fortran_test
  use, intrinsic :: iso_fortran_env
  use tandem
  implicit none

  call ranks_and_sections()
  call slices()
  call rows()
  call refusals()
  call saved_state()
  call exact_sums()
  call print_values()

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  function flat_normals(n) result(flat)
    integer, intent(in) :: n
    real(real32) :: flat(n)
    type(tandem_rng) :: rng
    rng = tandem_rng(1)
    call rng%normal(flat)
  end function

  subroutine ranks_and_sections()
    type(tandem_rng) :: rng
    real(real32) :: cube(3, 4, 5), one, none(0), flat(60)
    logical :: flags(2, 7), packed(7)
    flat = flat_normals(60)
    rng = tandem_rng(1)
    call rng%normal(cube, 0.0, 1.0)
    call expect(all(reshape(cube, [60]) == flat), 'an array of rank 3')

    cube = 0
    rng = tandem_rng(1_int64)
    call rng%standard_normal(none)
    call rng%standard_normal(cube(3:1:-2, 2, :))
    call expect(all(reshape(cube(3:1:-2, 2, :), [10]) == flat(:10)) .and. count(cube /= 0) == 10, 'a section')
    call rng%standard_normal(one)
    call expect(one == flat(11), 'a scalar')

    flags = .false.
    rng = tandem_rng(1)
    call rng%bernoulli(flags(2, :))
    rng = tandem_rng(1)
    call rng%bernoulli(packed, 0.5_real64)
    call expect(all(flags(2, :) .eqv. packed) .and. any(packed) .and. .not. any(flags(1, :)), 'a section of logicals')
  end subroutine

  subroutine slices()
    type(tandem_rng) :: rng
    real(real32) :: whole(7, 5), part(3, 2)
    whole = reshape(flat_normals(35), [7, 5])
    rng = tandem_rng(1)
    call rng%normal(part, slice=tandem_slice([7, 5], [2, 5], [6, 1], [2, -3]))
    call expect(all(part == whole(2:6:2, 5:1:-3)) .and. rng%position() == 36*32, 'a slice with steps')
    rng = tandem_rng(1)
    call rng%normal(part, slice=tandem_slice([7, 5], [5, 1], [7, 2]))
    call expect(all(part == whole(5:7, 1:2)), 'a slice')
  end subroutine

  subroutine rows()
    integer, parameter :: indices(3) = [9, 2, 9]
    type(tandem_rng) :: rng, child
    type(tandem_rows) :: batch
    type(tandem_walk) :: walk
    real(real32) :: x(3, 5, 3), one(3, 5)
    logical :: flags(4, 3), own_flags(4)
    integer :: stat
    rng = tandem_rng(1)
    batch = rng%split(indices)
    child = rng%split(2)
    call batch%normal(x)
    call child%normal(one)
    call expect(all(x(:, :, 2) == one) .and. all(x(:, :, 1) == x(:, :, 3)), 'rows from children')
    call batch%bernoulli(flags)
    call child%bernoulli(own_flags)
    call batch%normal(x(:, 1, :))
    call child%normal(one(:, 1))
    call expect(all(flags(:, 2) .eqv. own_flags) .and. all(x(:, :, 2) == one), 'rows go on')
    call batch%normal(one, stat=stat)
    call expect(stat /= 0 .and. index(tandem_error(), 'last axis') > 0, 'rows of another shape')

    batch = rng%walks(7, int(indices, int64))
    walk = rng%walk(7, 2)
    call batch%gamma(x, 0.5)
    call walk%gamma(one, 0.5)
    call expect(all(x(:, :, 2) == one), 'rows from walks')
    call batch%gamma(x, 0.5, stat=stat)
    call expect(stat /= 0 .and. index(tandem_error(), 'second draw') > 0, 'walks draw once')
    batch = rng%split([1, -1, 2])
    call batch%normal(x, stat=stat)
    call expect(stat /= 0 .and. index(tandem_error(), 'negative') > 0 .and. all(x(:, :, 2) == one), 'a negative index')
  end subroutine

  subroutine refusals()
    type(tandem_rng) :: rng, unseeded
    real(real64) :: x(4, 2)
    integer(int8) :: bytes(3)
    integer :: stat
    x = 7
    rng = tandem_rng(1)
    call rng%normal(x(1, :), sd=-1.0_real64, stat=stat)
    call expect(stat /= 0 .and. index(tandem_error(), 'sd') > 0, 'a negative sd')
    call rng%uniform_int(bytes, 0, 128, stat)
    call expect(stat /= 0 .and. index(tandem_error(), 'out of range') > 0, 'a bound too large')
    call rng%below(bytes, 200, stat)
    call expect(stat /= 0, 'a range too large')
    call rng%unit(x, stat, tandem_slice([9], [1], [3]))
    call expect(stat /= 0 .and. index(tandem_error(), 'sizes') > 0, 'a slice of another size')
    call rng%unit(x, stat, tandem_slice([9], [3], [10]))
    call expect(stat /= 0 .and. index(tandem_error(), 'outside') > 0, 'a slice out of bounds')
    call rng%set_position(-1, stat)
    call expect(stat /= 0, 'a negative position')
    call unseeded%unit(x, stat)
    call expect(stat /= 0 .and. index(tandem_error(), 'seeded') > 0, 'no seed')
    call expect(all(x == 7) .and. rng%position() == 0, 'a refusal changed something')
    call rng%unit(x, stat)
    call expect(stat == 0, 'stat after a success')
  end subroutine

  subroutine saved_state()
    type(tandem_rng) :: rng, restored, children(2)
    character(:), allocatable :: line
    character(200) :: padded
    integer(int64) :: a, b
    rng = tandem_philox(5, 6)
    call rng%fork(children)
    call rng%save(line)
    padded = line
    call restored%restore(padded)
    call rng%standard(a)
    call restored%standard(b)
    call expect(a == b .and. restored%position() == 192, 'a restored generator')
    call children(2)%standard(b)
    call expect(a /= b, 'a child')
  end subroutine

  subroutine exact_sums()
    real(real64) :: x(3, 2)
    x = reshape([1d300, 5d0, 1d-300, -1d300, 7d0, 1d-300], [3, 2])
    call expect(tandem_exact_sum(x) == 12, 'the sum of a matrix')
    call expect(tandem_exact_sum(x(1:3:2, :)) == 2d-300, 'the sum of a section')
    call expect(tandem_exact_sum(x(1:0, 1)) == 0, 'the empty sum')
    call expect(tandem_exact_sum([1.0, 2.0**(-24), 2.0**(-80)]) == nearest(1.0, 1.0), 'one rounding')
  end subroutine

  subroutine print_values()
    type(tandem_rng) :: rng, child
    type(tandem_walk) :: walk
    real(real64) :: x(3)
    integer(int64) :: k(3)
    integer(int32) :: indices(3)
    rng = tandem_rng(2027, 1, chunk_length=8)
    call rng%gamma(x, 2.5_real64)
    print '(*(i0, 1x))', transfer(x, k)
    child = rng%split(3)
    child = child%sub(4)
    child = child%sub(' h.0.attn  ')
    call child%binomial(k, 100, 0.3_real64)
    print '(*(i0, 1x))', k
    call rng%choice(indices, [1, 2, 3, 4]*1.0_real64)
    print '(*(i0, 1x))', indices
    rng = tandem_rng(2027)
    walk = rng%walk(7, 123456_int64)
    call walk%standard(k)
    print '(*(i0, 1x))', k
  end subroutine

end program
