! Array syntax, descriptors, and what flang's runtime does with them.
module work
  implicit none
  integer, parameter :: n = 12
  type cell
    integer :: mass = 1, charge = 0
  end type
  type list
    integer, allocatable :: items(:)
  end type
  integer, allocatable :: grid(:, :)
contains
  subroutine scale(v, factor)
    integer, intent(inout) :: v(:)
    integer, intent(in) :: factor
    integer :: i
    do i = 1, size(v) ! expect: parallel
      v(i) = mod(v(i) * factor, 101)
    end do
  end subroutine

  subroutine bump(v)
    integer, intent(inout) :: v(n)
    v = v + 1
  end subroutine

  function ramp(m) result(r)
    integer, intent(in) :: m
    integer, allocatable :: r(:)
    integer :: k
    allocate (r(m))
    r = [(k, k = 1, m)]
  end function

  subroutine weigh(total, cells)
    type(cell), intent(inout) :: total
    type(cell), intent(in) :: cells(:)
    integer :: i
    do i = 1, size(cells) ! expect: not-parallel
      total%mass = total%mass + cells(i)%mass
    end do
  end subroutine
end module

program arrays
  use work
  implicit none
  integer :: a(n), w(n), counts(0:3), m(2, 2), i, j, total
  integer, allocatable :: grown(:), buffer(:)
  integer, target :: pool(n + 1)
  integer, pointer :: view(:)
  type(cell) :: cells(n), one, whole
  type(list) :: lists(n), holder
  character(8) :: labels(n), text
  character(:), allocatable :: joined
  real :: noise(n)

  allocate (grid(n, n))
  do j = 1, n ! expect: parallel private(i)
    do i = 1, n ! expect: parallel
      grid(i, j) = i * j
    end do
  end do
  do j = 1, n ! expect: parallel
    grid(:, j) = grid(n:1:-1, j) + j
  end do
  do j = 2, n ! expect: serial
    grid(:, j) = mod(grid(:, j) + grid(:, j - 1), 97)
  end do
  do i = 1, n ! expect: parallel
    call scale(grid(i, :), i)
    call bump(grid(i, :))
  end do
  do i = 1, n - 1 ! expect: serial
    call bump(grid(i + mod(i, 2), :))
  end do
  total = 0
  do i = 1, n ! expect: parallel reduction(+:total)
    total = total + sum(grid(i, :)) + maxval(grid(:, i), mask=grid(:, i) < 50) + sum(ramp(i))
    a(i) = dot_product(grid(i, :), grid(:, i)) + count(grid(:, i) > 9) + maxloc(grid(i, :), 1)
  end do
  do i = 1, n ! expect: serial
    grid(i, 1) = minval(grid(:, 1), mask=a > 0) + i
  end do
  do i = 1, n ! expect: parallel lastprivate(w)
    w = grid(:, i)
    call scale(w, 3)
    a(i) = a(i) + sum(w) + sum(cshift(w, i) * w)
  end do
  do i = 1, n - 1, 2 ! expect: parallel lastprivate(m)
    m = reshape(grid(1:4, i), [2, 2])
    grid(1:2, i:i + 1) = mod(matmul(m, transpose(m)), 89)
  end do
  do i = 1, n - 1 ! expect: serial
    grid(1:2, i + 1) = mod(matmul(grid(3:4, 3:4), grid(1:2, i)), 89)
  end do
  counts = 0
  do i = 1, n ! expect: parallel reduction(+:counts)
    counts(mod(a(i), 4)) = counts(mod(a(i), 4)) + 1
  end do

  grown = [0]
  do i = 1, n ! expect: serial
    grown = [grown, a(i)]
  end do
  allocate (buffer(n))
  do i = 1, n ! expect: not-parallel
    buffer(:) = i
    a(i) = a(i) + buffer(i)
  end do
  do i = 1, n ! expect: parallel
    allocate (lists(i)%items(i), source=a(i))
    lists(i)%items = [lists(i)%items, i]
  end do
  allocate (holder%items(1), source=5)
  do i = 1, n ! expect: not-parallel
    holder = lists(i)
    a(i) = a(i) + holder%items(1)
  end do
  do i = 1, n ! expect: serial late-free
    a(i) = a(i) + buffer(1)
    if (i == n) deallocate (buffer, stat=j)
  end do
  pool = 1
  view => pool(2:)
  do i = 1, n ! expect: serial
    view(i) = pool(i) + 1
  end do

  do i = 1, n ! expect: parallel private(one)
    one = cell(a(i), i)
    cells(i)%mass = one%mass - one%charge
  end do
  call weigh(whole, cells)

  do i = 1, n ! expect: parallel private(text)
    write (text, '(i0)') a(i)
    labels(i) = 'n' // trim(adjustl(text))
  end do
  do i = 1, n ! expect: parallel
    read (labels(i)(2:), *) w(i)
    if (labels(i) < 'n5') w(i) = w(i) + index(labels(i), '1')
  end do
  do i = 2, n ! expect: serial
    write (labels(i), '(a)') labels(i - 1)(2:4)
  end do
  joined = ''
  do i = 1, n ! expect: serial
    joined = joined // trim(labels(i))
  end do
  do i = 1, n ! expect: serial hidden-state
    call random_number(noise(i))
  end do
  do i = 1, 2 ! expect: serial ordered-io
    print '(12(1x, i0))', (grid(j, i), j = 1, n)
  end do
  do i = 1, n ! expect: parallel lastprivate(m)
    m = a(i)
  end do
  print '(20(1x, i0))', a, w, m, total, counts, sum(grid), sum(grown), pool(n), whole%mass
  print '(a)', joined
end program
