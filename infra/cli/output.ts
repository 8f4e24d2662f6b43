/** Data goes to standard output, and everything else to standard error. */
export const print = (text: string): void => console.log(text);
export const progress = (text: string): void => console.error(text);
