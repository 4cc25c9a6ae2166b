import { expect, test } from 'vitest';
import { parseConfig } from './load.ts';

const apiWith = (...lines) => parseConfig(['name = "a"', '[api]', ...lines].join('\n'), 'file').api;
const [CERT, KEY] = ['tls_cert = "/cert.pem"', 'tls_key = "/key.pem"'];

test.each(['0.0.0.0', '[::]', 'gateway.example.org', '127.0.0.1.example.org'])('%s needs TLS', (host) => {
  const listen = `listen = "${host}:4851"`;
  expect(() => apiWith(listen)).toThrow('api.listen must be a loopback address until api.tls_cert');
  expect(() => apiWith(listen, CERT)).toThrow('api needs both tls_cert and tls_key');
  expect(apiWith(listen, CERT, KEY)).toMatchObject({ listen: { port: 4851 }, tls_key: '/key.pem' });
});
