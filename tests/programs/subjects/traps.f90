! Fortran loops for which the obvious directive would not compile.
module totals
  implicit none
  integer :: total = 0
end module

program traps
  use totals
  implicit none
  logical, parameter :: debug = .false.
  integer :: a(16), i
  do i = 1, 16 ! expect: parallel form=other
    if (debug) exit
    a(i) = i
  end do
  associate (so_far => total)
    do i = 1, 16 ! expect: not-parallel
      so_far = so_far + a(i)
    end do
  end associate
  print '(i0)', total
end program
