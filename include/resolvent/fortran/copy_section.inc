    ! Copies `array` into `copy`, or back. The module declares `array`, since gfortran's SELECT RANK fails on a name
    ! whose type is implicit.
    dimension copy(:)
    logical, intent(in) :: back
    select rank (array)
    rank (1)
      if (back) array = copy
      if (.not. back) copy = array
    rank (2)
      if (back) array = reshape(copy, shape(array))
      if (.not. back) copy = reshape(array, shape(copy))
    rank (3)
      if (back) array = reshape(copy, shape(array))
      if (.not. back) copy = reshape(array, shape(copy))
    rank (4)
      if (back) array = reshape(copy, shape(array))
      if (.not. back) copy = reshape(array, shape(copy))
    end select
