! Nests over arrays that descriptors describe, with bounds passed by reference.
module fields
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
  integer :: n = 24
contains
  subroutine smooth()
    integer :: i, j
    do j = 2, n - 1 ! expect: parallel private(i) strided
      do i = 2, n - 1
        v(i, j) = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)
      end do
    end do
  end subroutine

  subroutine scale(a, rows, step)
    real(8), intent(inout) :: a(:, :)
    integer, intent(in) :: rows, step
    integer :: i, j
    do j = size(a, 2), 1, -1 ! expect: parallel private(i) strided
      do i = 1, rows, step
        a(i, j) = sqrt(a(i, j)) + max(i, j)
      end do
    end do
  end subroutine

  subroutine add_columns(a, b)
    real(8), intent(inout) :: a(:, :)
    real(8), intent(in) :: b(:, :)
    integer :: j
    do j = 1, size(a, 2) ! expect: parallel
      a(:, j) = a(:, j) + b(:, j)
    end do
  end subroutine
end module

program nests
  use fields
  implicit none
  allocate (u(n, n), v(n, n))
  u = 1
  v = 2
  call smooth()
  call scale(v(::2, :), n / 2, 2)
  call add_columns(u, v)
  print '(f12.4)', sum(u)
end program
