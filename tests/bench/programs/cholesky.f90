! Factors a positive definite matrix, then solves with both triangles for several right-hand sides.
program cholesky
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  real(dp), allocatable :: a(:, :), b(:, :)
  character(len=16) :: argument
  integer :: n, sides, i, j

  n = 1100
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) n
  end if
  sides = n / 20 + 1
  allocate (a(n, n), b(n, sides))
  do j = 1, n
    do i = 1, n
      a(i, j) = 1.0_dp / (1 + abs(i - j))
    end do
    a(j, j) = a(j, j) + 20
  end do
  do j = 1, sides
    do i = 1, n
      b(i, j) = mod(i + 3 * j, 7)
    end do
  end do

  call factor(n, a)
  do j = 1, sides
    call solve(n, a, b(:, j))
  end do
  print '(a, es16.8)', 'sum of solutions', sum(b)

contains

  subroutine factor(n, a)
    integer, intent(in) :: n
    real(dp), intent(inout) :: a(n, n)
    integer :: i, j, k

    do j = 1, n
      do k = 1, j - 1
        do i = j, n
          a(i, j) = a(i, j) - a(i, k) * a(j, k)
        end do
      end do
      a(j, j) = sqrt(a(j, j))
      a(j + 1:n, j) = a(j + 1:n, j) / a(j, j)
    end do
  end subroutine

  subroutine solve(n, l, x)
    integer, intent(in) :: n
    real(dp), intent(in) :: l(n, n)
    real(dp), intent(inout) :: x(n)
    integer :: i, j

    do j = 1, n
      x(j) = x(j) / l(j, j)
      do i = j + 1, n
        x(i) = x(i) - l(i, j) * x(j)
      end do
    end do
    do j = n, 1, -1
      x(j) = (x(j) - dot_product(l(j + 1:n, j), x(j + 1:n))) / l(j, j)
    end do
  end subroutine

end program
