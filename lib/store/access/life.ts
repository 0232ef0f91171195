// A tombstone bars a digest for good, so content that is saved again after it was deleted needs another digest. Its
// stored media type gets a parameter that counts its lives, and which readers are not shown.

const LIFE = /; forgetgate-life=[1-9]\d*$/;

export const withLife = (mediaType: string, life: number): string =>
  life === 0 ? mediaType : `${mediaType}; forgetgate-life=${life}`;

export const withoutLife = (mediaType: string): string => mediaType.replace(LIFE, "");
