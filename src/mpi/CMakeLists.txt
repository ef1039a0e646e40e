# A module that gnomon loads under mpirun only: linking MPI would slow every start, and tie gnomon to it.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX QUIET)
if(MPI_CXX_FOUND)
  gnomon_module(USES base LINKS MPI::MPI_CXX)
endif()
