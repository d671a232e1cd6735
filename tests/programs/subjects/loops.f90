! Fortran's loops, scalars and kinds of variable.
module state
  implicit none
  integer, parameter :: n = 24
  integer :: tally = 0, scratch, calls = 0
  integer(8) :: hash = 0
contains
  subroutine mix(values)
    integer, intent(in) :: values(:)
    integer :: i
    do i = 1, size(values) ! expect: serial
      hash = mod(hash * 31 + values(i), 1000000007_8)
    end do
  end subroutine

  subroutine square(x, y)
    integer, intent(in) :: x
    integer, intent(out) :: y
    y = x * x
  end subroutine

  integer function counted(x)
    integer, intent(in) :: x
    calls = calls + 1
    counted = x + calls
  end function

  integer function from_scratch()
    from_scratch = scratch
  end function

  pure integer function triangle(m)
    integer, intent(in) :: m
    integer :: k
    triangle = 0
    do k = 1, m ! expect: parallel reduction(+:triangle) form=other
      triangle = triangle + k
    end do
  end function

  subroutine accumulate(a, total, last)
    integer, intent(in) :: a(n)
    integer, intent(inout) :: total, last
    integer :: i
    do i = 1, n ! expect: parallel reduction(+:total)
      total = total + a(i)
    end do
    do i = 1, n ! expect: renamable
      last = a(i)
    end do
  end subroutine
end module

subroutine forms(a)
  use state
  implicit none
  integer :: a(n), i, j, k, step, bound
  do i = 1, n ! expect: parallel iterations=24 strided
    a(i) = mod(i * 7, 23)
  end do
  step = -2
  do i = n, 1, step ! expect: parallel iterations=12 lastprivate(i)
    a(i) = a(i) + 1
  end do
  a(1) = i
  named: do i = 1, n ! expect: parallel iterations=24
    if (mod(i, 3) == 0) cycle named
    if (a(i) < -100) stop
    a(i) = a(i) + 2
  end do named
  do i = 1, n ! expect: serial early-exit iterations=9
    if (i == 9) exit
    a(i) = a(i) + 1
  end do
  do i = 1, n ! expect: parallel form=other
    if (a(i) < -100) exit
    a(i) = a(i) + 1
  end do
  outer: do i = 1, n ! expect: parallel private(j)
    do j = 1, 5 ! expect: serial early-exit
      if (j == 3) cycle outer
    end do
    a(i) = 0
  end do outer
  do 10 i = 2, n ! expect: serial
    a(i) = a(i) + mod(a(i - 1), 3)
10 continue
  k = 1
  do while (k <= n) ! expect: parallel form=other iterations=24
    a(k) = a(k) + k
    k = k + 1
  end do
  k = 1
  do while (a(k) /= a(7)) ! expect: serial early-exit
    k = k + 1
  end do
  do ! expect: serial early-exit
    k = k + 1
    if (k > 12) exit
  end do
  k = 0
  do i = 1, n / 2 ! expect: parallel linear(k:2)
    k = k + 2
    a(k) = a(k) + i
  end do
  bound = n
  do i = 1, bound ! expect: parallel private(bound) form=other
    bound = a(i)
    a(i) = bound + 1
  end do
  do i = 1, n ! expect: parallel
    a(i) = a(i) + triangle(i)
  end do
  do concurrent (i = 1:n)
    do j = 1, 2 ! expect: serial
      a(i) = a(i) / 2 + j
    end do
  end do
end subroutine

subroutine scalars(a)
  use state
  implicit none
  integer :: a(n), i, t, u, most, least, bits, found, total, last
  real(8) :: product, peak
  logical :: all_positive, any_large
  most = 0; least = 1000; bits = 0; found = 0; product = 1; peak = 0; total = 0
  all_positive = .true.; any_large = .false.
  do i = 1, n ! expect: parallel reduction(max:most) reduction(min:least) reduction(ieor:bits)
    most = max(most, a(i), 2 * i)
    if (a(i) < least) least = a(i)
    bits = ieor(bits, a(i))
  end do
  do i = 1, n ! expect: parallel reduction(*:product) reduction(max:peak)
    product = product * (1 + mod(a(i), 2))
    peak = max(abs(a(i) - 50.5d0), peak)
  end do
  do i = 1, n ! expect: parallel reduction(.and.:all_positive) reduction(.or.:any_large)
    all_positive = all_positive .and. a(i) > 0
    any_large = a(i) > 100 .or. any_large
  end do
  do i = 1, n ! expect: serial
    most = max(most, a(i) + i)
    a(i) = most - a(i)
  end do
  do i = 1, n ! expect: serial
    total = max(total + 1, a(i))
  end do
  do i = 1, n ! expect: renamable
    if (mod(a(i), 2) == 0) found = i
  end do
  do i = 1, n ! expect: parallel private(t)
    call square(i, t)
    a(i) = a(i) + t
  end do
  do i = 1, n ! expect: parallel
    block
      integer :: own, pair(2)
      call square(i, own)
      pair = own
      a(i) = a(i) + pair(2)
    end block
  end do
  u = 0
  do i = 1, n ! expect: serial
    associate (other => u)
      other = mod(other + a(i), 7)
      a(i) = u
    end associate
  end do
  associate (other => last, global => scratch)
    do i = 1, n ! expect: renamable
      last = i
      a(i) = a(i) + other
    end do
    do i = 1, n ! expect: renamable
      scratch = i
      a(i) = a(i) + global
    end do
  end associate
  call accumulate(a, total, last)
  call mix([most, least, bits, found, total, last, int(product), int(peak)])
  call mix(merge(1, 0, [all_positive, any_large]))
end subroutine

subroutine shared(a)
  use state, only: n, tally, scratch, mix, counted, from_scratch, renamed => calls
  implicit none
  integer :: a(n), i, j, t, sum, carried, words(2), second
  integer, save :: kept = 0
  common /totals/ j, sum, carried
  equivalence (words(2), second)
  do i = 1, n ! expect: parallel reduction(+:tally) reduction(+:kept) reduction(+:sum) lastprivate(i)
    tally = tally + a(i)
    kept = kept + 1
    sum = sum + i
  end do
  do j = 1, n ! expect: parallel lastprivate(j)
    a(j) = a(j) + j
  end do
  do i = 1, n ! expect: serial
    a(i) = a(i) + carried
    carried = i
  end do
  do i = 1, n ! expect: serial
    a(i) = counted(a(i))
  end do
  do i = 1, n ! expect: renamable
    scratch = i
    a(i) = a(i) + from_scratch()
  end do
  do i = 1, n ! expect: not-parallel
    renamed = renamed + a(i)
  end do
  do i = 1, n ! expect: renamable
    second = i
    a(i) = a(i) + words(2)
  end do
  do i = 1, n ! expect: renamable
    t = a(i)
    a(i) = twice_t()
  end do
  do i = 1, n ! expect: serial
    a(i) = a(i) + host_counter()
  end do
  call internal
  call mix([tally, kept, sum, renamed, t, j])
contains
  integer function twice_t()
    twice_t = 2 * t
  end function

  integer function host_counter()
    host_counter = i
  end function

  subroutine internal
    do i = 1, n ! expect: parallel reduction(+:t) lastprivate(i)
      t = t + a(i)
    end do
  end subroutine
end subroutine

program loops
  use state
  implicit none
  integer :: a(n)
  call forms(a)
  call scalars(a)
  call shared(a)
  call mix(a)
  print '(i0)', hash
end program
