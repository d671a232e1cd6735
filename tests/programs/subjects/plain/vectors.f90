! Gfortran gives the branch of a vector loop the line of its body.
subroutine work(n, a, b)
  integer :: n, i
  real(8) :: a(n), b(n)
  do i = 1, n ! parallel
    a(i) = i * 0.5d0
  end do
  do i = 1, n ! parallel
    b(i) = sin(a(i)) + 1
  end do
  do i = 1, n ! serial
    if (i > n / 2) exit
    a(i) = a(i) + b(i)
  end do
end subroutine

program vectors
  real(8) :: a(43), b(43)
  integer, volatile :: n
  n = 43
  call work(n + 0, a, b)
  print '(f8.3)', a(n / 3)
end program
