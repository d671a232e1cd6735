! control.f90 - lets a program start and stop its own analysis, as control.h does.
!
! Compile it with the program, or include it at the top of one source file. The subroutines are
! empty: sd3-fc gives the calls their meaning.
module sd3_control
  implicit none
contains
  subroutine sd3_start()
  end subroutine sd3_start

  subroutine sd3_stop()
  end subroutine sd3_stop
end module sd3_control
