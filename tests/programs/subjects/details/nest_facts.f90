! Each marked line gives what the tracer must say of its loop or call; see details_test.c.
module facts
  implicit none
contains
  subroutine nests(a, n, row)
    integer, intent(inout) :: n
    integer, intent(in) :: row(:)
    real, intent(inout) :: a(:, :)
    integer :: i, j, k
    real :: s
    do i = n, 1, -2 ! index 4 -2
      do j = 2, size(a, 2) ! read whole unconditional 1 1
        do k = 1, n ! read whole unconditional 2 2
          a(i, j) = a(k, j) + 1
        end do
      end do
    end do
    do i = -1, n, n - 1 ! index -1 3
      do j = max(1, i), min(n, i + 2), 2 ! read whole unconditional 0 1
        a(j, 1) = 0
      end do
    end do
    do i = 1, n
      do j = row(i), n ! read whole unconditional 0 0
        a(i, j) = 0
      end do
    end do
    do i = 1, n
      s = 0
      do j = 1, i ! read unconditional 0 1
        s = s + a(i, j)
      end do
    end do
    do i = 2, n ! index 2 1
      do j = 1, n ! read whole 1 1
        if (a(i, j) < 0) exit
      end do
    end do
    do i = 1, 2
      do j = 1, n ! read whole unconditional 0 0
        n = 3
      end do
    end do
  end subroutine

  recursive integer function fib(n) result(f)
    integer, intent(in) :: n
    integer :: x, y
    f = n
    if (n < 2) return
    x = fib(n - 1) ! calls fib 2
    y = fib(n - 2) ! calls fib 1
    f = x + y
  end function

  elemental real function twice(x)
    real, intent(in) :: x
    twice = 2 * x
  end function
end module

program main
  use facts
  implicit none
  real :: a(4, 4), b(50), c(50)
  integer :: n
  a = 1
  b = 1
  n = 4
  call nests(a, n, [1, 3, 2, 2]) ! calls nests 1
  c = twice(b) ! calls twice 1
  if (fib(4) /= 3 .or. c(1) /= 2) stop 1
end program
