export const PROTOCOLS = {
  handoff: '/intertie/handoff/1.0.0',
  files: '/intertie/files/1.0.0',
  join: '/intertie/join/1.0.0',
  pool: '/intertie/pool/1.0.0',
} as const;

export const TOPICS = {
  advert: '/intertie/adverts/1.0.0',
  ratings: '/intertie/ratings/1.0.0',
} as const;
