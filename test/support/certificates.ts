import { execFileSync } from 'node:child_process';

/** Writes NAME.pem and NAME.key in `dir`. `options` are those of `openssl req`, split at spaces. */
export function makeCertificate(dir, name, options = '') {
  const words = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${options}`;
  execFileSync('openssl', words.trim().split(' '), { cwd: dir, stdio: 'pipe' });
}
