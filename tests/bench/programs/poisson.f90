! Solves Poisson's equation in a box by red-black over-relaxation, with the grid in a derived type.
program poisson
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  type :: grid
    integer :: nx, ny, nz
    real(dp), allocatable :: phi(:, :, :), rho(:, :, :)
  end type
  type(grid) :: box
  character(len=16) :: argument
  integer :: n, sweep
  real(dp) :: error

  n = 100
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) n
  end if
  call set_up(box, n + n / 4, n, n)
  error = 0
  do sweep = 1, n / 2
    call relax(box, 0, 1.7_dp)
    call relax(box, 1, 1.7_dp)
    if (mod(sweep, 5) == 0) error = residual(box)
  end do
  print '(a, 2es16.7)', 'residual and potential', error, box%phi(n / 2, n / 2, n / 2)
  deallocate (box%phi, box%rho)

contains

  subroutine set_up(g, nx, ny, nz)
    type(grid), intent(out) :: g
    integer, intent(in) :: nx, ny, nz

    g%nx = nx
    g%ny = ny
    g%nz = nz
    allocate (g%phi(0:nx + 1, 0:ny + 1, 0:nz + 1), g%rho(nx, ny, nz))
    g%phi = 0
    g%phi(:, :, 0) = 1
    g%rho = 0
    g%rho(nx / 4:nx / 2, ny / 4:ny / 2, nz / 4:nz / 2) = 0.01_dp
  end subroutine

  subroutine relax(g, colour, omega)
    type(grid), intent(inout) :: g
    integer, intent(in) :: colour
    real(dp), intent(in) :: omega
    real(dp) :: around
    integer :: i, j, k

    do k = 1, g%nz
      do j = 1, g%ny
        do i = 1 + mod(j + k + colour, 2), g%nx, 2
          around = g%phi(i - 1, j, k) + g%phi(i + 1, j, k) + g%phi(i, j - 1, k) &
                   + g%phi(i, j + 1, k) + g%phi(i, j, k - 1) + g%phi(i, j, k + 1)
          g%phi(i, j, k) = (1 - omega) * g%phi(i, j, k) + omega * (around + g%rho(i, j, k)) / 6
        end do
      end do
    end do
  end subroutine

  real(dp) function residual(g)
    type(grid), intent(in) :: g
    real(dp) :: r
    integer :: i, j, k

    residual = 0
    do k = 1, g%nz
      do j = 1, g%ny
        do i = 1, g%nx
          r = g%phi(i - 1, j, k) + g%phi(i + 1, j, k) + g%phi(i, j - 1, k) + g%phi(i, j + 1, k) &
              + g%phi(i, j, k - 1) + g%phi(i, j, k + 1) - 6 * g%phi(i, j, k) + g%rho(i, j, k)
          residual = max(residual, abs(r))
        end do
      end do
    end do
  end function

end program
