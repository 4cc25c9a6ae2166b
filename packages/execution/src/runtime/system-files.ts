// What packaged software needs outside /usr, on the Debian and Red Hat families. It is a list of what may be seen,
// since a site's secrets can have any name, and many are readable by all: the passwords in Maven's settings.xml, say.

/** Patterns of the shell. */
const SHOWN = {
  system: [
    '/etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d /sys/devices/system/cpu',
    '/etc/localtime /etc/timezone /etc/os-release /etc/redhat-release /etc/mime.types /etc/protocols /etc/services',
  ],
  certificates: [
    '/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/crypto-policies /etc/pki/ca-trust /etc/pki/java',
    '/etc/pki/tls/certs /etc/pki/tls/cert.pem /etc/pki/tls/openssl.cnf /etc/pki/tls/openssl.d',
  ],
  java: [
    '/etc/java /etc/java-* /etc/jvm /etc/ant.conf /etc/ant.d /etc/groovy /etc/scala*',
    '/etc/maven/m2.conf /etc/maven/logging /etc/m2.conf',
  ],
  otherLanguages: [
    '/etc/python[23].* /etc/matplotlibrc /etc/R /etc/perl /etc/julia /etc/octave* /etc/mono /etc/tcltk',
    '/etc/php/*/cli /etc/php/*/mods-available /etc/php.ini /etc/php.d /etc/lua /etc/guile*',
  ],
  parallel: ['/etc/openmpi* /etc/mpich* /etc/pmix* /etc/prrte* /etc/ucx /etc/OpenCL /etc/flexiblasrc*'],
  documents: [
    '/etc/texmf /etc/texlive /var/lib/texmf /etc/papersize /etc/paperspecs /etc/groff /etc/xml',
    '/etc/ghostscript /var/lib/ghostscript /etc/libreoffice /var/lib/aspell',
  ],
  graphics: [
    '/etc/fonts /var/cache/fontconfig /etc/ImageMagick* /etc/gnuplot* /etc/glvnd/egl_vendor.d/*.json /etc/vulkan',
  ],
  science: ['/etc/ncbi /etc/emboss /etc/gdal /etc/udunits*'],
};

/** Where those keep passwords and keys. */
const HIDDEN = [
  '/etc/java-*/management/*.password /etc/java-*/management/snmp.acl',
  '/etc/java/*/*/*/management/*.password',
  '/etc/perl/CPAN/Config.pm /etc/ssl/certs/*.key /etc/pki/tls/certs/*.key',
];

/**
 * Shell that gives bubblewrap's options. It runs where and when the task starts, since a cluster's nodes
 * have other packages than its gateway, and each mount takes time, so only what is there is mounted.
 */
export const SYSTEM_FILE_OPTIONS = `$(
  for path in ${Object.values(SHOWN).flat().join(' ')}; do [ ! -e "$path" ] || echo --ro-bind-try "$path" "$path"; done
  for path in ${HIDDEN.join(' ')}; do [ ! -f "$path" ] || [ -L "$path" ] || echo --ro-bind /dev/null "$path"; done
)`;
