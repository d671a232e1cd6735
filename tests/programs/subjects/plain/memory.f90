! Variables in memory, in a plain build. A comment gives a loop's verdict and its clauses.
module helpers
contains
  subroutine fill(row, value)
    integer :: row(8), value
    row = value
  end subroutine

  integer function twice(value)
    integer :: value
    twice = 2 * value
  end function
end module

program memory
  use helpers
  implicit none
  integer, parameter :: n = 40
  integer :: a(n), b(n), grid(8, n), work(8), total, i, j, k
  logical :: positive
  do i = 1, n ! parallel
    a(i) = mod(i * 7, 13)
  end do
  do j = 1, n ! parallel
    grid(:, j) = a(j)
  end do
  do j = 1, n ! parallel private(work)
    call fill(work, a(j))
    b(j) = work(1) * work(8)
  end do
  do k = 1, n ! parallel
    b(k) = b(k) + twice(k)
  end do
  total = 0
  do i = 1, n ! parallel reduction(+:total)
    total = total + b(i)
  end do
  do j = 2, n ! serial
    grid(:, j) = grid(:, j - 1) + grid(:, j)
  end do
  positive = .true.
  do i = 1, n ! parallel reduction(.and.:positive)
    positive = positive .and. b(i) > 0
  end do
  print *, merge(1, 0, positive), total, grid(3, n)
end program
