include 'sd3/control.f90'

program steps
  use sd3_control
  implicit none
  integer :: field(40), time, i
  field = 0
  do time = 1, 10
    if (time == 4) call sd3_start()
    if (time == 6) call sd3_stop()
    do i = 1, 40
      field(i) = field(i) + time
    end do
  end do
  print '(i0)', field(7)
end program steps
