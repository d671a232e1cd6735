! As awkward.c.
program awkward
  implicit none
  integer, parameter :: n = 20000
  integer :: a(n), i, again
  integer :: the_first_of_several_totals, the_second_of_several_totals
  integer :: the_third_of_several_totals, the_fourth_of_several_totals
  call fill(a)
  named: DO i = 1, n ! threaded
    a(i) = a(i) + 2
  END DO named
  again = 2; do i = 1, n
    a(i) = a(i) + 3
  end do
10 do i = 1, n
    a(i) = a(i) + 5
  end do
  again = again - 1
  if (again > 0) goto 10
  !$omp parallel do
  do i = 1, n
    a(i) = a(i) + 7
  end do
  the_first_of_several_totals = 0
  the_second_of_several_totals = 0
  the_third_of_several_totals = 0
  the_fourth_of_several_totals = 0
  do i = 1, n ! threaded
    the_first_of_several_totals = the_first_of_several_totals + a(i)
    the_second_of_several_totals = the_second_of_several_totals + mod(a(i), 2)
    the_third_of_several_totals = the_third_of_several_totals + mod(a(i), 3)
    the_fourth_of_several_totals = the_fourth_of_several_totals + mod(a(i), 4)
  end do
  print '(4i12)', the_first_of_several_totals, the_second_of_several_totals, &
    the_third_of_several_totals, the_fourth_of_several_totals
contains
  pure &
  subroutine fill(values)
    integer, intent(out) :: values(n)
    integer :: k
    do k = 1, n
      values(k) = k
    end do
  end subroutine
end program
