import { useReducer } from "preact/hooks";

/** Draws the component again, after a change to something that it only reads. */
export function useRedraw(): () => void {
  const [, count] = useReducer<number, null>((redraws) => redraws + 1, 0);
  return () => count(null);
}
