import { useEffect, useState } from "react";

export function useDebounced<T>(value: T, ms = 150): T {
  const [debounced, setDebounced] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return debounced;
}

/** Becomes true once `flag` has been true for 300 ms, so that quick loads do not flicker. */
export const useDelayedFlag = (flag: boolean) => useDebounced(flag, 300) && flag;
