! Fortran loops for which the obvious directive would not compile, or would race.
module totals
  implicit none
  integer :: total = 0, last = 16
contains
  subroutine shorten(at, when)
    integer, value :: at, when
    if (at == when) last = 8
  end subroutine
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
  do i = 1, last ! expect: parallel
    a(i) = i
    call shorten(i, 0)
  end do
  do i = 1, last ! expect: renamable
    a(i) = i
    call shorten(i, 1)
  end do
  associate (so_far => total)
    do i = 1, 16 ! expect: not-parallel
      so_far = so_far + a(i)
    end do
  end associate
  print '(i0)', total
end program
