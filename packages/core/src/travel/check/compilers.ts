/** Programs that can build for the very CPU that they run on, with any prefix for a target and any version. */
const COMPILER =
  /(^|[/-])(cc|c\+\+|gcc|g\+\+|gfortran|f77|f95|cc1|cc1plus|f951|clang(\+\+)?|flang(-new)?|icc|icpc|icx|icpx|ifort|ifx|nvcc|nvc(\+\+)?|nvfortran|pgcc|pgc\+\+|pgfortran|mpi(cc|cxx|CC|c\+\+|fort|f77|f90|icc|icpc|ifort)|ftn|CC|rustc|ghc|zig|ldc2|gdc)(-[\d.]+)?$/;

/** Whether a program's name or path is that of a compiler. */
export function isCompiler(program: string): boolean {
  return COMPILER.test(program);
}
