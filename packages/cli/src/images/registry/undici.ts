// The build makes this a bundle of its own, which only a job with an image in a registry loads.
export { Agent, EnvHttpProxyAgent } from 'undici';
