// NVIDIA's libraries must match the host's kernel module, so no image can bring its own. As `apptainer --nv` does,
// this finds them by name in the loader's cache, and binds them into one directory.
import { SANDBOX_DIRS } from '@intertie/protocol';

/** The scripts in a .sif file put this directory of libraries back if they have overwritten LD_LIBRARY_PATH. */
export const DRIVER_DIRS = { PATH: `${SANDBOX_DIRS.own}/gpu`, LD_LIBRARY_PATH: '/.singularity.d/libs' };

const PROGRAMS =
  'nvidia-smi nvidia-debugdump nvidia-persistenced nvidia-cuda-mps-control nvidia-cuda-mps-server';
/** The driver's own libraries, and those that dispatch OpenCL and OpenGL calls to it. */
const LIBRARIES = [
  'libcuda.so* libcudadebugger.so* libnvidia-*.so* libnvcuvid.so* libnvoptix.so* lib*_nvidia.so*',
  'libOpenCL.so* libOpenGL.so* libGL.so* libGLX.so* libEGL.so* libGLES*.so* libGLdispatch.so*',
].flatMap((patterns) => patterns.split(' '));

/** Shell that adds the driver to a skeleton. The cache lists 32-bit libraries too, which name another machine. */
export const ADD_GPU_DRIVER = `for name in ${PROGRAMS}; do
  ! path=$(command -v $name) || add_from_host "$path" ${DRIVER_DIRS.PATH}/$name
done
machine_of() { od -An -j18 -N2 "$1"; }
machine=$(machine_of /bin/sh)
PATH=$PATH:/usr/sbin:/sbin ldconfig -p >libraries || fail "ldconfig cannot list the GPU's libraries"
while IFS=' \t' read -r name description; do
  case $name in ${LIBRARIES.join(' | ')}) ;; *) continue ;; esac
  path=\${description#* => } place=${DRIVER_DIRS.LD_LIBRARY_PATH}/$name
  if [ -f "$path" ] && [ ! -e "$skeleton$place" ] && [ "$(machine_of "$path")" = "$machine" ]; then
    add_from_host "$path" "$place"
  fi
done <libraries`;
