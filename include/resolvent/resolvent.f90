! Resolvent for Fortran 2018: compile this file with your program, and `use resolvent`. docs/c-and-fortran.md lists
! the procedures. The files that it includes lie beside it. Each module begins here, where build tools look for it.

module resolvent_constants
  include "fortran/constants.inc"
end module

module resolvent_c
  include "fortran/c_functions.inc"
end module

module resolvent_objects
  include "fortran/objects.inc"
end module

module resolvent_checks
  include "fortran/checks.inc"
end module

module resolvent_untyped
  include "fortran/untyped.inc"
end module

module resolvent_array_calls
  include "fortran/array_calls.inc"
end module

! The procedures that take numbers are written once, and each module below gives them one type, by its IMPLICIT
! statement. Polymorphic arrays would need no such modules, but gfortran passes a section such as nodes%u to one
! wrongly.

module resolvent_in_int32
  use resolvent_checks
  implicit integer(c_int32_t) (a-z)
  integer(c_int), parameter :: element_type = RESOLVENT_INT32
contains
  include "fortran/view_of.inc"
  subroutine copy_section(array, copy, back)
    integer(c_int32_t) :: array(..)
    include "fortran/copy_section.inc"
  end subroutine
end module

module resolvent_in_int64
  use resolvent_checks
  implicit integer(c_int64_t) (a-z)
  integer(c_int), parameter :: element_type = RESOLVENT_INT64
contains
  include "fortran/view_of.inc"
  subroutine copy_section(array, copy, back)
    integer(c_int64_t) :: array(..)
    include "fortran/copy_section.inc"
  end subroutine
end module

module resolvent_in_float
  use resolvent_array_calls
  use resolvent_in_int32, only: view_of_int32 => view_of
  use resolvent_in_int64, only: view_of_int64 => view_of
  implicit real(c_float) (a-z)
  private
  integer(c_int), parameter :: element_type = RESOLVENT_FLOAT
  abstract interface
    subroutine apply_function(x, y, data, stat)
      import
      real(c_float), intent(in) :: x(:)
      real(c_float), intent(out) :: y(:)
      class(*), intent(inout) :: data
      integer, intent(out) :: stat
    end subroutine
  end interface
  include "fortran/typed.inc"
  include "fortran/view_of.inc"
  subroutine copy_section(array, copy, back)
    real(c_float) :: array(..)
    include "fortran/copy_section.inc"
  end subroutine
end module

module resolvent_in_double
  use resolvent_array_calls
  use resolvent_in_int32, only: view_of_int32 => view_of
  use resolvent_in_int64, only: view_of_int64 => view_of
  implicit real(c_double) (a-z)
  private
  integer(c_int), parameter :: element_type = RESOLVENT_DOUBLE
  abstract interface
    subroutine apply_function(x, y, data, stat)
      import
      real(c_double), intent(in) :: x(:)
      real(c_double), intent(out) :: y(:)
      class(*), intent(inout) :: data
      integer, intent(out) :: stat
    end subroutine
  end interface
  include "fortran/typed.inc"
  include "fortran/view_of.inc"
  subroutine copy_section(array, copy, back)
    real(c_double) :: array(..)
    include "fortran/copy_section.inc"
  end subroutine
end module

module resolvent_in_complex_float
  use resolvent_array_calls
  use resolvent_in_int32, only: view_of_int32 => view_of
  use resolvent_in_int64, only: view_of_int64 => view_of
  implicit complex(c_float_complex) (a-z)
  private
  integer(c_int), parameter :: element_type = RESOLVENT_COMPLEX_FLOAT
  abstract interface
    subroutine apply_function(x, y, data, stat)
      import
      complex(c_float_complex), intent(in) :: x(:)
      complex(c_float_complex), intent(out) :: y(:)
      class(*), intent(inout) :: data
      integer, intent(out) :: stat
    end subroutine
  end interface
  include "fortran/typed.inc"
  include "fortran/view_of.inc"
  subroutine copy_section(array, copy, back)
    complex(c_float_complex) :: array(..)
    include "fortran/copy_section.inc"
  end subroutine
end module

module resolvent_in_complex_double
  use resolvent_array_calls
  use resolvent_in_int32, only: view_of_int32 => view_of
  use resolvent_in_int64, only: view_of_int64 => view_of
  implicit complex(c_double_complex) (a-z)
  private
  integer(c_int), parameter :: element_type = RESOLVENT_COMPLEX_DOUBLE
  abstract interface
    subroutine apply_function(x, y, data, stat)
      import
      complex(c_double_complex), intent(in) :: x(:)
      complex(c_double_complex), intent(out) :: y(:)
      class(*), intent(inout) :: data
      integer, intent(out) :: stat
    end subroutine
  end interface
  include "fortran/typed.inc"
  include "fortran/view_of.inc"
  subroutine copy_section(array, copy, back)
    complex(c_double_complex) :: array(..)
    include "fortran/copy_section.inc"
  end subroutine
end module

module resolvent
  use resolvent_constants
  use resolvent_objects, only: resolvent_context, resolvent_matrix, resolvent_solver, resolvent_factors, &
      resolvent_operator
  use resolvent_untyped
  use resolvent_in_float, resolvent_float_operator => operator_of
  use resolvent_in_double, resolvent_double_operator => operator_of
  use resolvent_in_complex_float, resolvent_complex_float_operator => operator_of
  use resolvent_in_complex_double, resolvent_complex_double_operator => operator_of
  use resolvent_c, only: resolvent_version, resolvent_last_error, resolvent_text
  ! These take type(c_ptr) handles and C's arguments, and return the status.
  use resolvent_c, only: resolvent_context_create, resolvent_context_destroy, resolvent_matrix_create_csr, &
      resolvent_matrix_set_values, resolvent_matrix_destroy, resolvent_solver_create, resolvent_solver_destroy, &
      resolvent_solver_set_tolerances, resolvent_solver_set_null_space, resolvent_solver_set_near_null_space, &
      resolvent_solver_solve
  implicit none
end module
