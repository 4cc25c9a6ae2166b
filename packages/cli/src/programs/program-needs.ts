// Works out what a job's compiled programs need of a machine. It is a guess, since a job need not run all that it brings.
import { combinedAbi, isKnownToHave } from '@intertie/core';
import { type Abi, CPU_LEVELS } from '@intertie/protocol';
import { attempt } from 'es-toolkit';
import { type Elf, readElf } from './elf.ts';

/** Shared libraries often lack the executable bit. */
const LIBRARY = /\.(so(\.\d+)*|node|oct|mexa64)$/;
/** The loader picks from these directories by the CPU, and falls back on a plain build. */
const OPTIONAL_BUILD = /\/glibc-hwcaps\//;
/** Programs that were linked with packed relocations name this version, which glibc has had since 2.36. */
const NAMED_VERSIONS: Record<string, string> = { GLIBC_ABI_DT_RELR: '2.36' };

export interface ProgramFile {
  /** The path on this machine. */
  source: string;
  executable: boolean;
}

export function mayBeProgram({ source, executable }: ProgramFile): boolean {
  return (executable || LIBRARY.test(source)) && !OPTIONAL_BUILD.test(source);
}

/** The needs of one file, or undefined if it is no program for this architecture. */
export function needsOfFile(source: string, arch: string): Abi | undefined {
  // A file that cannot be read is reported when it is sent.
  const [, elf] = attempt(() => readElf(source));
  if (elf?.arch !== arch) return undefined;
  return { cpuLevel: elf.cpuLevel === CPU_LEVELS[0] ? undefined : elf.cpuLevel, libc: libcOf(elf) };
}

/** What the files need together. A file that could not run on the machine `here` is a stray, and does not count. */
export function needsOfFiles(files: readonly ProgramFile[], arch: string, here: Abi): Abi {
  return files
    .flatMap(({ source }) => needsOfFile(source, arch) ?? [])
    .filter((needs) => isKnownToHave(here, needs))
    .reduce(combinedAbi, {});
}

function libcOf({ loader, symbolVersions }: Elf): string | undefined {
  if (loader?.startsWith('/lib/ld-musl')) return 'musl';
  // A program whose loader lies elsewhere, as under Nix, brings its own C library.
  if (loader && !/^(\/usr)?\/lib(64)?\//.test(loader)) return undefined;
  return symbolVersions
    .flatMap((name) => NAMED_VERSIONS[name] ?? /^GLIBC_(\d{1,2}(?:\.\d{1,3}){1,2})$/.exec(name)?.[1] ?? [])
    .reduce<Abi>((all, version) => combinedAbi(all, { libc: `glibc-${version}` }), {}).libc;
}
