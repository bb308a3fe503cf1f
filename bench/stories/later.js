export const LATER = {};
