! As task_statements.c.
module subjects
  implicit none
  integer :: a(64), b(64), seed = 1
contains
  subroutine fill(v, first)
    integer :: v(64), first, i
    do i = 1, 64
      v(i) = first + i
    end do
  end subroutine

  subroutine reseed()
    seed = 5
  end subroutine

  recursive subroutine independent_halves(v, low, high)
    integer :: v(:), low, high, middle
    if (low == high) then
      v(low) = low
      return
    end if
    middle = (low + high) / 2
    call independent_halves(v, low, middle)
    call independent_halves(v, middle + 1, high)
  end subroutine

  recursive subroutine independent_sections(v)
    integer :: v(:), half
    half = size(v) / 2
    if (half == 0) return
    v(1) = half
    call independent_sections(v(:half))
    call independent_sections(v(half + 1:))
  end subroutine

  recursive function independent_results(n) result(total)
    integer :: n, total, x, y
    total = n
    if (n < 2) return
    x = independent_results(n - 1)
    y = independent_results(n - 2)
    total = x + y
  end function

  subroutine conflicting_argument()
    call fill(a, seed + 1)
    call reseed()
  end subroutine

  subroutine result_needed_changed_argument()
    integer :: n
    n = seed
    call fill(a, n + 1)
    n = n + 1
    call fill(b, n + 1)
  end subroutine

  subroutine conflicting_array_argument()
    call fill(a + b, 1)
    call fill(b, 2)
  end subroutine
end module

program main
  use subjects
  call independent_halves(a, 1, 64)
  call independent_sections(a)
  seed = independent_results(5)
  call conflicting_argument()
  call result_needed_changed_argument()
  call conflicting_array_argument()
end program
