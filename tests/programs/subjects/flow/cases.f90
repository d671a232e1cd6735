! A nest around a jump table.
subroutine selects(n)
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function note(value) bind(c)
      import
      integer(c_int), value :: value
    end function
  end interface
  integer :: n, i, j, k
  do i = 1, n
    select case (note(i))
    case (1)
      k = note(note(i) + 3)
    case (2)
      k = note(i * 7)
    case (3)
      do j = 1, n
        k = note(j)
      end do
    case (4)
      k = note(note(note(i)) * 9)
    case (5)
      k = note(-i)
    case (9)
      stop 1
    end select
  end do
end subroutine

program cases
  call selects(6 + command_argument_count())
end program
