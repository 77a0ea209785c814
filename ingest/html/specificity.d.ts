// The package has types, but its `exports` hide them.
declare module "@bramus/specificity" {
  const Specificity: {
    calculate(selectors: string): Array<{ a: number; b: number; c: number; selectorString(): string }>;
  };
  export default Specificity;
}
