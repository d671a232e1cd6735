! Standardizes a table of samples, forms its correlation matrix, and scores each sample against it.
program correlation
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  real(dp), allocatable :: samples(:, :), c(:, :), scores(:)
  character(len=16) :: argument
  integer :: n, i, j

  n = 560
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) n
  end if
  allocate (samples(2 * n, n), c(n, n), scores(2 * n))
  do j = 1, n
    do i = 1, 2 * n
      samples(i, j) = mod(i * j + 3 * i + j, 101) + 0.5_dp * mod(i, 13)
    end do
  end do

  call standardize(samples)
  call correlate(samples, c)
  do i = 1, 2 * n
    scores(i) = dot_product(samples(i, :), c(:, 1))
  end do
  print '(a, 2es16.7)', 'correlation and top score', sum(c), maxval(scores)
  deallocate (samples, c, scores)

contains

  subroutine standardize(x)
    real(dp), intent(inout) :: x(:, :)
    real(dp) :: mean, length
    integer :: j

    do j = 1, size(x, 2)
      mean = sum(x(:, j)) / size(x, 1)
      x(:, j) = x(:, j) - mean
      length = sqrt(sum(x(:, j)**2))
      x(:, j) = x(:, j) / length
    end do
  end subroutine

  subroutine correlate(x, c)
    real(dp), intent(in) :: x(:, :)
    real(dp), intent(out) :: c(:, :)
    integer :: i, j, k

    do i = 1, size(x, 2)
      c(i, i) = 1
      do j = i + 1, size(x, 2)
        c(i, j) = 0
        do k = 1, size(x, 1)
          c(i, j) = c(i, j) + x(k, i) * x(k, j)
        end do
        c(j, i) = c(i, j)
      end do
    end do
  end subroutine

end program
