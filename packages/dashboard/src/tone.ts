/** The class that colours a badge, a meter or a notice. */
export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'idle';
