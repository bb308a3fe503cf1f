/** The compiler checks each choice against the value's type, as it could not in a regular expression. */
export const isOneOf = <T>(value: T, choices: readonly NoInfer<T>[]): boolean => choices.includes(value);
