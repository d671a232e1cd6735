! As in nests.c, a comment after a loop says what the profile must have for it.
program nests
  implicit none
  integer, parameter :: n = 24
  integer :: a(n, n), b(n, n), i, j, total, last, limit

  total = 0
  do i = 1, n ! swap collapse
    do j = 1, n ! simd
      a(i, j) = i * 37 + j * j
      total = total + a(i, j)
    end do
  end do

  do j = 2, n ! swap doacross
    do i = n - 2, 1, -2
      a(i, j) = mod(a(i + 2, j) * 3 + a(i, j - 1) * 5 + a(i + 2, j - 1), 1009)
    end do
  end do

  b = 1
  do j = 2, n ! no-swap:dependence doacross
    do i = 1, n - 1
      b(i, j) = mod(b(i + 1, j - 1) * 3 + a(i, j), 1009)
    end do
  end do

  last = n
  do j = 1, last ! no-swap:bounds
    do i = 1, n
      last = 2
      b(i, j) = b(i, j) + last
    end do
  end do

  limit = n
  do j = 1, limit ! no-swap:dependence
    do i = 1, n
      b(i, j) = b(i, j) + 1
      if (j == n .and. i == 1) call cut_limit
    end do
  end do
  print '(3i12)', total, sum(a), sum(a * b)
contains
  subroutine cut_limit
    limit = 3
  end subroutine
end program
