  ! A view of the array, or of a copy if it has gaps. No argument is declared contiguous, since a compiler may then
  ! copy even an array that has none, and so read the GPU's memory on the host.
  type(array_view) function view_of(name, array, copy, memory) result(view)
    character(*), intent(in) :: name
    target :: array(..), copy(:)
    allocatable :: copy
    intent(in) :: array
    intent(out) :: copy
    integer, intent(in), optional :: memory
    view = new_view(name, element_type, shape(array, c_int64_t), size(array, kind=c_int64_t))
    if (view%entries <= 0) return
    if (is_contiguous(array)) then
      call c_f_pointer(c_loc(array), view%first, [1])
      return
    end if
    view%has_gaps = side(memory) /= RESOLVENT_MEMORY_HOST .or. rank(array) > 4
    if (view%has_gaps) return
    allocate (copy(view%entries))
    call copy_section(array, copy, back=.false.)
    call c_f_pointer(c_loc(copy), view%first, [1])
  end function
