! Each line that is marked "never" does not run.
module unexecuted_cases
  implicit none
  integer, parameter :: n = 50
  integer :: calls = 0
contains
  subroutine note()
    calls = calls + 1
  end subroutine

  subroutine branch(a)
    real :: a(n)
    integer :: i
    do i = 2, n
      if (a(i) < 0) a(i) = a(i - 1) ! never: branch
      if (a(i) > 100) then
        call note() ! never: branch
      end if
    end do
  end subroutine

  subroutine double(row)
    real :: row(4)
    row = 2 * row
  end subroutine

  subroutine all_runs(grid, a)
    real :: grid(:, :), a(n)
    integer :: i
    do i = 1, n
      call double(grid(:, i))
      a(i) = maxval(grid(:, i)) + max(a(i), 0.0)
      if (a(i) < 0) error stop 'negative'
    end do
  end subroutine
end module

program unexecuted
  use unexecuted_cases
  implicit none
  real :: a(n), grid(4, n)
  a = 1
  grid = 1
  call note()
  call branch(a)
  call all_runs(grid, a)
end program
