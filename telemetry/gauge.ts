export type Sample = [value: number, labels?: Record<string, string>];

export type AddGauge = (name: string, help: string, ...samples: Sample[]) => void;
