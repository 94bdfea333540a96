! The checks that C cannot make, of the arrays' types and shapes, and what becomes of a status.

  use resolvent_objects
  implicit none

  ! An array of any type and rank. `first` is its first byte, unless it has gaps. `entries` is negative for an
  ! assumed size. gfortran passes an empty expression, such as 2 * b, in just the same way.
  type :: array_view
    character(16) :: name
    integer(c_int) :: element_type
    integer(c_int8_t), pointer, contiguous :: first(:)
    integer(c_int64_t) :: entries
    integer :: dimensions
    integer(c_int64_t) :: extents(15)
    logical :: has_gaps = .false.
  end type

  ! One call's first complaint. The ranks share it before any of them goes on to C.
  type :: checks
    character(40) :: name
    character(300) :: complaint = ""
    type(resolvent_info) :: info
  contains
    procedure :: require, require_type, require_no_gaps, require_values, count_of, count_of_both, agreed
  end type

  interface checks_of
    module procedure checks_of_context, checks_of_matrix, checks_of_solver, checks_of_factors
  end interface

  integer(c_int8_t), target, private :: no_entries(1) = 0

contains

  ! gfortran gives an empty section, such as a(5:2), a negative extent.
  type(array_view) function new_view(name, element_type, extents, entries) result(view)
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: element_type
    integer(c_int64_t), intent(in) :: extents(:), entries
    view%name = name
    view%element_type = element_type
    view%entries = entries
    view%dimensions = size(extents)
    view%extents = 1
    view%extents(:size(extents)) = max(extents, 0_c_int64_t)
    view%first => no_entries
  end function

  ! An unknown size passes for 0, since no element is then touched.
  logical function has_elements(array, elements)
    type(array_view), intent(in) :: array
    integer(c_int64_t), intent(in) :: elements
    has_elements = elements >= 0 .and. max(array%entries, 0_c_int64_t) == elements
  end function

  ! With no handle there is no context, so the complaint stays on this rank.
  subroutine begin(self, name, object, status)
    type(checks), intent(inout) :: self
    character(*), intent(in) :: name, object
    integer(c_int), intent(in) :: status
    self%name = name
    self%complaint = ""
    if (status == RESOLVENT_SUCCESS) return
    self%info = resolvent_info(c_null_ptr, c_null_ptr, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
    call self%require(.false., "the " // object // " was not created, or was destroyed")
  end subroutine

  type(checks) function checks_of_context(name, context) result(self)
    character(*), intent(in) :: name
    type(resolvent_context), intent(in) :: context
    integer(c_int) :: status
    status = resolvent_context_get_info(context%handle, self%info)
    call begin(self, name, "context", status)
  end function

  type(checks) function checks_of_matrix(name, matrix) result(self)
    character(*), intent(in) :: name
    type(resolvent_matrix), intent(in) :: matrix
    integer(c_int) :: status
    status = resolvent_matrix_get_info(matrix%handle, self%info)
    call begin(self, name, "matrix", status)
  end function

  type(checks) function checks_of_solver(name, solver) result(self)
    character(*), intent(in) :: name
    type(resolvent_solver), intent(in) :: solver
    integer(c_int) :: status
    status = resolvent_solver_get_info(solver%handle, self%info)
    call begin(self, name, "solver", status)
  end function

  type(checks) function checks_of_factors(name, factors) result(self)
    character(*), intent(in) :: name
    type(resolvent_factors), intent(in) :: factors
    integer(c_int) :: status
    status = resolvent_factors_get_info(factors%handle, self%info)
    call begin(self, name, "factorisation", status)
  end function

  subroutine require(self, holds, complaint)
    class(checks), intent(inout) :: self
    logical, intent(in) :: holds
    character(*), intent(in) :: complaint
    if (.not. holds .and. self%complaint == "") self%complaint = trim(self%name) // ": " // complaint
  end subroutine

  subroutine require_type(self, name, scalar_type)
    class(checks), intent(inout) :: self
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: scalar_type
    call self%require(scalar_type == self%info%scalar_type, &
        trim(name) // " is " // type_name(scalar_type) // ", but the matrix is " // type_name(self%info%scalar_type))
  end subroutine

  subroutine require_no_gaps(self, array)
    class(checks), intent(inout) :: self
    type(array_view), intent(in) :: array
    call self%require(.not. array%has_gaps, &
        trim(array%name) // " must be contiguous, since it is on the device or has more than 4 dimensions")
  end subroutine

  ! The array has one element for each of so many entries of a matrix.
  subroutine require_values(self, array, entries)
    class(checks), intent(inout) :: self
    type(array_view), intent(in) :: array
    integer(c_int64_t), intent(in) :: entries
    call self%require_no_gaps(array)
    call self%require(has_elements(array, entries), &
        described(array) // ", but must have " // decimal(entries) // " elements, one for each entry")
  end subroutine

  ! How many vectors of that length the array holds here: one for each index of its last dimension, or one in all.
  integer(c_int64_t) function own_count(self, array, length) result(count)
    class(checks), intent(inout) :: self
    type(array_view), intent(in) :: array
    integer(c_int64_t), intent(in) :: length
    integer :: last
    call self%require_type(array%name, array%element_type)
    call self%require_no_gaps(array)
    last = array%dimensions
    count = 1
    if (last > 1 .and. product(array%extents(:last - 1)) == length) count = array%extents(last)
    call self%require(has_elements(array, count * length) .and. (array%entries >= 0 .or. length == 0), &
        described(array) // ", but a vector has " // decimal(length) // " entries here")
  end function

  ! An empty array of the shape (0, 3) may be one vector or three, so its rank takes the others' count. Collective.
  subroutine share_count(self, count, is_empty)
    class(checks), intent(in) :: self
    integer(c_int64_t), intent(inout) :: count
    logical, intent(in) :: is_empty
    integer(c_int64_t), parameter :: unknown = -1
    integer(c_int64_t) :: largest
    largest = merge(unknown, count, is_empty .or. self%complaint /= "")
    if (resolvent_context_max(self%info%context, largest) /= RESOLVENT_SUCCESS) return
    if (is_empty .and. largest /= unknown) count = largest
  end subroutine

  ! How many vectors the ranks' arrays hold together. Collective.
  integer(c_int64_t) function count_of(self, array, length) result(count)
    class(checks), intent(inout) :: self
    type(array_view), intent(in) :: array
    integer(c_int64_t), intent(in) :: length
    count = own_count(self, array, length)
    call share_count(self, count, length == 0)
  end function

  ! The same for x and y in y = form(A) x.
  integer(c_int64_t) function count_of_both(self, x, y, form) result(count)
    class(checks), intent(inout) :: self
    type(array_view), intent(in) :: x, y
    integer(c_int), intent(in) :: form
    integer(c_int64_t) :: x_length, y_length, other
    x_length = merge(self%info%local_cols, self%info%local_rows, form == RESOLVENT_PLAIN)
    y_length = merge(self%info%local_rows, self%info%local_cols, form == RESOLVENT_PLAIN)
    other = own_count(self, y, y_length)
    count = own_count(self, x, x_length)
    if (x_length == 0) count = other
    call self%require(count == other .or. y_length == 0, &
        trim(y%name) // " has " // decimal(other) // " vectors, but " // trim(x%name) // " has " // decimal(count))
    call share_count(self, count, x_length == 0 .and. y_length == 0)
  end function

  ! The status, which is the same on all ranks.
  integer(c_int) function agreed(self)
    class(checks), intent(in) :: self
    agreed = resolvent_context_agree(self%info%context, c_text(self%complaint))
  end function

  ! As with Fortran's own statements, a failure with no `stat` ends the program.
  subroutine finish(status, stat)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(:), allocatable :: message
    if (present(stat)) then
      stat = status
    else if (status /= RESOLVENT_SUCCESS) then
      message = resolvent_last_error()
      error stop message
    end if
  end subroutine

  integer(c_int) function given_or(given, default)
    integer, intent(in), optional :: given
    integer(c_int), intent(in) :: default
    given_or = default
    if (present(given)) given_or = int(given, c_int)
  end function

  integer(c_int) function side(memory)
    integer, intent(in), optional :: memory
    side = given_or(memory, RESOLVENT_MEMORY_HOST)
  end function

  integer(c_int64_t) function size_or_decide(given)
    integer, intent(in), optional :: given
    size_or_decide = RESOLVENT_DECIDE
    if (present(given)) size_or_decide = given
  end function

  integer(c_int64_t) function wide_size_or_decide(given)
    integer(c_int64_t), intent(in), optional :: given
    wide_size_or_decide = RESOLVENT_DECIDE
    if (present(given)) wide_size_or_decide = given
  end function

  function c_text(given) result(text)
    character(*), intent(in), optional :: given
    character(:), allocatable :: text
    text = c_null_char
    if (present(given)) text = trim(given) // c_null_char
  end function

  function decimal(number) result(text)
    integer(c_int64_t), intent(in) :: number
    character(:), allocatable :: text
    character(20) :: digits
    write (digits, "(i0)") number
    text = trim(digits)
  end function

  function described(array) result(text)
    type(array_view), intent(in) :: array
    character(:), allocatable :: text
    integer :: k
    text = trim(array%name) // " has the shape (" // decimal(array%extents(1))
    do k = 2, array%dimensions
      text = text // ", " // decimal(array%extents(k))
    end do
    text = text // ")"
    if (array%dimensions == 0) text = trim(array%name) // " is a scalar"
    if (array%entries < 0) &
        text = trim(array%name) // " has an assumed size, which is unknown, or is an empty expression"
  end function

  function type_name(scalar_type) result(text)
    integer(c_int), intent(in) :: scalar_type
    character(:), allocatable :: text
    select case (scalar_type)
    case (RESOLVENT_FLOAT)
      text = "real(c_float)"
    case (RESOLVENT_DOUBLE)
      text = "real(c_double)"
    case (RESOLVENT_COMPLEX_FLOAT)
      text = "complex(c_float_complex)"
    case (RESOLVENT_COMPLEX_DOUBLE)
      text = "complex(c_double_complex)"
    case default
      text = "not made"
    end select
  end function
