// An image may have busybox, or no shell at all, and any mount may cover the host's C library. So the command script
// of a task with mounts runs the host's own programs, which are bound apart with their loader and libraries.
import { SANDBOX_DIRS } from '@intertie/protocol';
import { mapValues } from 'es-toolkit';
import { TASK_PATH } from '../../scripts/command.ts';
import { type Programs, SYSTEM_PROGRAMS } from '../../scripts/programs.ts';

const [BIN, LIB, LOADER] = ['bin', 'lib', 'loader'].map((name) => `${SANDBOX_DIRS.own}/${name}`);

/** An image's locales were made for another C library. The shell loads none, and would pass the variable on. */
export const HOST_PROGRAMS: Programs = mapValues(
  SYSTEM_PROGRAMS,
  (_, name) =>
    `${name === 'sh' || name === 'timeout' ? '' : 'LC_ALL=C '}${LOADER} --library-path ${LIB} ${BIN}/${name}`,
);

/**
 * Shell that adds the programs to a skeleton. ldd names a library as `NAME => PATH`. It names the loader by its path,
 * and likewise what the machine's /etc/ld.so.preload adds, which no task gets.
 */
export const ADD_HOST_PROGRAMS = `programs=$(PATH=${TASK_PATH}
  for name in ${Object.values(SYSTEM_PROGRAMS).join(' ')}; do command -v $name || fail "$name is not installed"; done)
for path in $programs; do add_from_host "$path" "${BIN}/\${path##*/}"; done
env -i PATH=${TASK_PATH} ldd $programs >needed || fail 'ldd cannot list the libraries of the shell and its tools'
sed -n 's/^[[:space:]]\\(.*\\/.*\\) (0x.*/\\1/p' needed | sort -u >paths
while IFS=' ' read -r name _ path; do
  case $name in
    /*/ld-linux*.so* | /*/ld64.so*) add_from_host "$name" ${LOADER} ;;
    */*) ;;
    *) add_from_host "$path" "${LIB}/$name" ;;
  esac
done <paths`;
